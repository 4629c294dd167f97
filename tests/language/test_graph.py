import re
from collections import Counter

import pytest

from app.language.graph import REGIONS, GraphError, SiteTerm, load_graph, load_mesh_groups
from app.language.labeler import Labeler
from tests.shared_data import SHARED_DATA, needs_shared

GRAPH = load_graph()
PAPER_ENTRIES = Counter(
    [*GRAPH.normal_paper_entries, *(e for f in GRAPH.findings.values() for e in f.paper_entries)]
)


def test_it_has_the_papers_eight_categories():
    papers = {"heart", "spine", "pleural", "bone", "lung", "other", "mediastinum", "airspace"}
    assert set(GRAPH.categories) == {f.category for f in GRAPH.findings.values()} == papers
    assert {f.region for f in GRAPH.findings.values()} == set(REGIONS)


def test_each_of_the_papers_entries_has_one_place():
    # 137 entries, of which "artery prominence" is listed twice.
    assert len(PAPER_ENTRIES) == PAPER_ENTRIES.total() == 136


@needs_shared
def test_the_entries_are_the_papers():
    listed = re.findall(r'\{"name": "([^"]+)"\}', (SHARED_DATA / "paper/KG.json").read_text())
    assert len(listed) == 137
    assert set(listed) == set(PAPER_ENTRIES)


def test_the_hierarchy_reaches_the_mesh_groups():
    assert GRAPH.groups == tuple(load_mesh_groups())
    for name, finding in GRAPH.findings.items():
        above = [n for n in (name, *GRAPH.ancestors(name)) if n in GRAPH.groups]
        assert above == ([finding.group] if finding.group else [])
    assert GRAPH.ancestors("juxtahilar opacity") == ("hilar opacity", "opacity")
    assert "picc" in GRAPH.descendants("catheter, tube or device")
    assert GRAPH.findings["tension pneumothorax"].critical


def test_site_terms_are_labelled_and_leave_the_digest_alone():
    graph = GRAPH.extended(
        [
            SiteTerm("white-out", "finding", "opacity"),
            SiteTerm("whiteout", "synonym", "white-out"),
            SiteTerm("azygos fissure", "finding", "pleural"),
        ]
    )
    mentions = Labeler(graph).mentions("No whiteouts. An azygos fissure.")
    assert [(m.finding, m.group, m.category, m.status) for m in mentions] == [
        ("white-out", "opacity", "lung", "absent"),
        ("azygos fissure", None, "pleural", "present"),
    ]
    assert graph.digest == GRAPH.digest
    assert graph.version != GRAPH.version
    assert "white-out" not in GRAPH.findings


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        (SiteTerm("Nodules", "synonym", "mass"), "already names"),
        (SiteTerm("blob", "synonym", "lung"), "no finding"),
        (SiteTerm("blob", "finding", "nothing"), "no finding"),
        (SiteTerm("normal", "finding", "lung"), "already a name"),
    ],
)
def test_terms_that_cannot_be_added(term, cause):
    with pytest.raises(GraphError, match=cause):
        GRAPH.extended([term])
