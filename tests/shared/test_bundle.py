import json
import shutil

import pytest

from meshstream import Pipeline
from meshstream_shared.bundle import FORMAT_VERSION, Bundle, writing_bundle
from meshstream_shared.errors import BundleError
from tests.support.corpus import VOCABULARY


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "copy")


def test_a_bundle_has_a_folder_per_stage_and_credits_nlm(bundle, pipeline):
    assert {path.name for path in bundle.iterdir()} == {
        "manifest.json",
        "vocabulary",
        *pipeline.stages,
    }
    assert "National Library of Medicine" in Bundle(bundle).manifest.credit


def test_every_damaged_or_missing_file_is_refused_by_name(copy):
    for name in [*Bundle(copy).manifest.files, "manifest.json"]:
        path = copy / name
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        with pytest.raises(BundleError, match=f"{name} is damaged"):
            Pipeline.load(copy)
        path.unlink()
        with pytest.raises(BundleError, match=path.name):
            Pipeline.load(copy)
        path.write_bytes(whole)


def test_a_newer_format_is_refused(copy):
    (copy / "manifest.json").write_text(json.dumps({"format": FORMAT_VERSION + 1}))
    with pytest.raises(BundleError, match=f"format {FORMAT_VERSION + 1}.*Upgrade"):
        Bundle(copy)


def test_a_failed_write_leaves_the_earlier_bundle(copy):
    before = Bundle(copy).id
    with pytest.raises(ZeroDivisionError), writing_bundle(copy, VOCABULARY, "best"):
        raise ZeroDivisionError
    assert Bundle(copy).id == before
    assert list(copy.parent.iterdir()) == [copy]


def test_only_a_bundle_is_ever_replaced(copy):
    with writing_bundle(copy, VOCABULARY, "paper"):
        pass
    assert Bundle(copy).manifest.recipe == "paper"
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match="not a model"), writing_bundle(copy, VOCABULARY, "best"):
        pass
    assert (copy / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("model", "remedy"), [(None, "meshstream setup"), ("starter", "demo")])
def test_a_model_that_is_not_there_says_how_to_get_it(model, remedy, tmp_path):
    with pytest.raises(BundleError, match=remedy):
        Pipeline.load(model, home=tmp_path)
