"""Jobs that a lead has planned and not started, for a test to execute as it likes."""

from relook.core.services import jobs
from relook.core.services.users import User


def plan_scan(dataset, *arguments, **options):
    return jobs.plan_scan(User(dataset.workspace, "lead"), dataset, *arguments, **options)


def plan_training(dataset, *arguments, **options):
    return jobs.plan_training(User(dataset.workspace, "lead"), dataset, *arguments, **options)


def plan_import(workspace, *arguments):
    return jobs.plan_import(User(workspace, "lead"), *arguments)


def plan_again(workspace, job_id):
    return jobs.plan_again(User(workspace, "lead"), job_id)
