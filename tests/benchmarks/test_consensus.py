import numpy as np
import pytest
from PIL import Image

from benchmarks.consensus.__main__ import main
from benchmarks.consensus.baselines import bottom_up, top_down
from benchmarks.consensus.measures import accuracy, retrieval
from benchmarks.consensus.named import majority_accuracy
from benchmarks.crowd import CLICK_RATE, Crowd
from benchmarks.truth import Structure, concepts_of, score
from feedback.votes import YES
from search.space import unit

span = np.arange
CONCEPTS = concepts_of(["a/x"] * 4 + ["a/y"] * 4 + ["b"] * 4 + ["a/rare", ""], smallest=2)


def test_a_parent_holds_its_children_and_rare_concepts_are_dropped():
    assert {name: len(images) for name, images in CONCEPTS.items()} == {"a": 9, "a/x": 4, "a/y": 4, "b": 4}


def test_scores_worked_by_hand():
    # a is exact, a/x is 6/7, a/y is exact and b has a category that shares nothing. One of two true pairs is found.
    structure = Structure([CONCEPTS["a"], span(3), span(4, 8), span(13, 14)], [(0, 1), (0, 3)])
    assert score(structure, CONCEPTS) == pytest.approx(((2 + 6 / 7) / 4, 2 / 3, 1 / 4))
    assert score(Structure([], []), CONCEPTS) == (0, 0, 0)


def test_members_are_inherited_through_every_level():
    structure = Structure([span(0), span(1), span(1, 3)], [(0, 1), (1, 2)]).inherited()
    assert [members.tolist() for members in structure.categories] == [[0, 1, 2], [0, 1, 2], [1, 2]]


def test_accuracy_of_sets():
    assert accuracy([(span(4), span(2, 10)), (span(0), span(5))]) == (0.5, 0.125)


def test_retrieval_takes_the_best_node_for_each_measure():
    # From image 0 the order is 0, 1, 2, 3. At k = 3 the node {0, 3} is pure, and the root finds as many.
    angles = np.radians([0, 10, 20, 30])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    precision, recall = retrieval([np.array([0, 3])], vectors, np.array([0]), np.array([0, 2, 3]), [1, 3, 4])
    assert precision.ravel().tolist() == [1, 1, 1]
    assert recall.ravel() == pytest.approx([1 / 3, 2 / 3, 1])


def test_a_tied_majority_earns_a_share():
    assert majority_accuracy(np.array([0, 0, 1]), np.array([0, 1, 1]), np.array([0, 1, 0])) == 0.5


def test_top_down_finds_three_groups_of_three():
    points = np.array([[100.0 * big + 10 * small + n] for big in range(3) for small in range(3) for n in range(2)])
    structure = top_down(points)
    assert sorted(c.tolist() for c in structure.categories if len(c) == 2) == span(18).reshape(9, 2).tolist()
    assert [(len(structure.categories[a]), len(structure.categories[b])) for a, b in structure.links] == [(6, 2)] * 9


def test_bottom_up_drops_small_nodes():
    structure = bottom_up(np.array([[0.0], [1], [10], [11], [100]]), smallest=2)
    assert sorted(c.tolist() for c in structure.categories) == [[0, 1], [0, 1, 2, 3], [2, 3]]
    assert structure.links == [(0, 1), (0, 2)]


def test_the_simulated_crowd_marks_at_its_stated_rates():
    concepts = concepts_of(["a"] * 100 + ["b"] * 300)
    marks = {(honest, match): [] for honest in (True, False) for match in (True, False)}
    for search in Crowd(concepts, 0).searches(span(400), 300):
        matches = np.isin(search.ballot.images, concepts[search.concept])
        for match, vote in zip(matches, search.ballot.votes, strict=True):
            marks[search.honest, match].append(vote == YES)
    assert 0.7 < np.mean(marks[True, True]) < 0.95
    assert 0 < np.mean(marks[True, False]) < 0.03
    assert [np.mean(marks[False, match]) for match in (True, False)] == pytest.approx([CLICK_RATE] * 2, abs=0.04)


@pytest.fixture
def arguments(tmp_path):
    """Forty red, forty green and forty blue pictures, with cached embeddings."""
    rng, truth, folder = np.random.default_rng(0), span(120) % 3, tmp_path / "colours"
    (folder / "images").mkdir(parents=True)
    for number, label in enumerate(truth):
        pixels = 200 * np.eye(3)[label] + rng.integers(40, size=(16, 16, 3))
        Image.fromarray(pixels.astype(np.uint8)).save(folder / "images" / f"{number}.png")
    (folder / "truth.csv").write_text("image,concept\n" + "".join(f"{n}.png,c{c}\n" for n, c in enumerate(truth)))
    np.save(tmp_path / "colours.npy", unit(np.eye(16)[truth] + rng.normal(0, 0.05, (120, 16))))
    return [str(folder), "--vectors", str(tmp_path), "--seeds", "1"]


def test_the_command_scores_an_easy_collection(arguments, capsys):
    main(arguments)
    rows = [line.split(" | ") for line in capsys.readouterr().out.split("###")[1].splitlines() if "Paper" in line]
    assert [float(row[1]) > 0.9 for row in rows] == [True, True]


def test_the_command_scores_named_answers(arguments, tmp_path, capsys):
    answers = "".join(f"user1,{n}.png,c{n % 3}\n" for n in range(60))
    (tmp_path / "colours" / "answers.csv").write_text("user,image,label\n" + answers)
    main(arguments)
    assert "| Majority vote | 0.500 |" in capsys.readouterr().out


def test_the_command_refuses_a_folder_without_truth(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "has no truth.csv" in capsys.readouterr().err


def test_the_command_tries_changes_on_an_easy_collection(arguments, capsys):
    main([*arguments, "--per-concept", "6", "--changing", "order", "images", "first"])
    out = capsys.readouterr().out
    assert "| One round at a time | 1.000 |" in out
    assert "| Default | 1.000 | 1.000 |" in out
    assert "| Careful: three pages | 3.000 |" in out
