"""A job's process that is started before its job."""

import psutil
import pytest
from support import plans
from support.data import first_posts
from support.processes import is_gone, wait_until

import relook
from relook.core.store import datasets
from relook.jobs.slots import Slot


@pytest.fixture
def slot():
    (slot := Slot()).standby.prepare()
    yield slot
    slot.standby.dismiss()


def waiting(slot):
    ((process, _),) = slot.standby.waiting
    return psutil.Process(process.pid)


@pytest.mark.parametrize("is_killed", [False, True])
def test_it_takes_the_next_job_unless_it_has_died(workspace, sample, slot, is_killed):
    early = waiting(slot)
    relook.import_data(first_posts(sample, 25), "s")
    job_id = plans.plan_scan(datasets.find(workspace, "s"), encoder="/nowhere")
    if is_killed:
        early.kill()
        slot.standby.waiting[0][0].wait()
    with slot.standby.executing(workspace, job_id) as process:
        assert (process.pid != early.pid) == is_killed and process.wait(120) == 0
    assert "Cannot find the model" in relook.runs("s").error[0] and not slot.standby.waiting


def test_one_is_enough_and_it_can_be_dismissed(slot):
    early = waiting(slot)
    slot.standby.prepare()
    assert waiting(slot) == early and not is_gone(early)
    slot.standby.dismiss()
    wait_until(lambda: is_gone(early), 10)
