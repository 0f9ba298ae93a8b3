import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_a_wheel_made_from_the_source_archive_is_whole_and_runs(tmp_path):
    (archive,) = SdistBuilder(str(ROOT)).build(directory=str(tmp_path))
    subprocess.run(["tar", "xf", archive, "--strip-components=1"], cwd=tmp_path, check=True)
    (wheel,) = WheelBuilder(str(tmp_path)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")

    def files(folder):
        found = (path for path in folder.rglob("*.*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found}

    for part in (ROOT / "src/relook").glob("[a-z]*/"):
        assert files(site / "relook" / part.name) == files(part.resolve())
    code = (
        "import relook; print(relook.__file__);"
        "relook.import_data('relook/sample_data/votes.csv', 'sample')"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=site, text=True)
    assert Path(loaded.strip()).is_relative_to(site)
