import pytest

from app.errors import ChestscribeError
from app.evaluation.datasets import load_dataset
from app.evaluation.runs import evaluate_pipeline
from app.workflow import audit, held_out_sets
from app.workflow import evaluation_runs as runs
from app.workflow.actors import COMMAND_LINE as ADMIN
from app.workflow.errors import ConflictError, NotFoundError
from app.workflow.evaluation_job import run_evaluation
from app.workflow.jobs import JobStopped
from app.workflow.operating_point import choose_operating_point
from app.workflow.site_graph import accept, current_labeler
from tests.held_out_builder import PREDICTIONS, write_held_out_set


@pytest.fixture
def folder(tmp_path):
    return write_held_out_set(tmp_path / "set")


@pytest.fixture
def set_id(services, folder):
    return held_out_sets.register_set(services, ADMIN, str(folder), "test")


def finish(services, run_id):
    run_evaluation.function(services, run_id, lambda done, total: None)
    return runs.evaluation_to_show(services, run_id)


def test_a_run_keeps_what_the_library_measures_with_its_versions(services, folder, set_id):
    point = services.pipeline.manifest.operating_points[-1].name
    choose_operating_point(services, ADMIN, point)
    ours = finish(services, runs.start_run(services, ADMIN, set_id))
    direct = evaluate_pipeline(services.pipeline, load_dataset(folder), operating_point=point)
    assert ours.evaluation == direct.evaluation

    accept(services, ADMIN, "cor bovinum", "synonym", "cardiomegaly")
    other = finish(services, runs.start_comparison(services, ADMIN, set_id, "b.csv", PREDICTIONS))
    assert [case["id"] for case in other.worst_cases] == ["wrong", "miss", "alarm"]
    assert [run.headline.graph_version for run in runs.runs_beside(services, ours.run)] == [
        current_labeler(services).graph.version,
        direct.evaluation.graph_version,
    ]
    assert runs.evaluation_to_show(services).run.id == ours.run.id

    with pytest.raises(ConflictError):
        held_out_sets.register_set(services, ADMIN, str(folder), "test")
    held_out_sets.remove_set(services, ADMIN, set_id)
    assert not runs.list_runs(services)
    assert {"register_set", "start_evaluation", "remove_set"} <= set(audit.known_actions(services))


def test_an_old_run_keeps_its_graph_version_when_a_site_term_is_accepted(services, set_id):
    def compare():
        return runs.start_comparison(services, ADMIN, set_id, "b.csv", PREDICTIONS)

    old = finish(services, compare())
    before = current_labeler(services).graph.version
    accept(services, ADMIN, "cor bovinum", "synonym", "cardiomegaly")
    after = current_labeler(services).graph.version
    assert finish(services, compare()).evaluation.graph_version == after != before

    shown_again = runs.evaluation_to_show(services, old.run.id).evaluation
    assert shown_again == old.evaluation
    assert shown_again.graph_version == before


def test_a_cancelled_run_stores_nothing(services, set_id):
    def stop(done, total):
        if done:
            raise JobStopped

    run_id = runs.start_run(services, ADMIN, set_id)
    runs.cancel_run(services, ADMIN, run_id)
    with pytest.raises(JobStopped):
        run_evaluation.function(services, run_id, stop)
    assert [run.state for run in runs.list_runs(services)] == ["cancelled"]
    with pytest.raises(NotFoundError, match="has not finished"):
        runs.evaluation_to_show(services, run_id)
    with pytest.raises(ChestscribeError, match="no such operating point"):
        runs.start_run(services, ADMIN, set_id, point="bold")
