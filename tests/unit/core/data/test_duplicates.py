import numpy as np

from app.core.data.folds import make_folds
from tests.support.making import table_of, training_set

SPECTRA = np.random.default_rng(0).uniform(size=(30, 40))


def test_copies_are_named_and_share_a_fold():
    rows, ids = [*range(30), 4, 9], [f"s{row}" for row in range(32)]
    training = training_set(table_of(SPECTRA[rows], y=np.arange(32) / 2, id=ids))
    [warning] = training.warnings
    assert "'s30' repeats 's4'; 's31' repeats 's9'." in warning.detail
    for fold in make_folds(training.samples, 10, 0):
        assert (4 in fold, 9 in fold) == (30 in fold, 31 in fold)


def test_spectra_that_differ_in_one_channel_are_no_copies():
    spectra = np.tile(SPECTRA[0], (40, 1)) + np.eye(40)
    assert training_set(table_of(spectra, y=np.arange(40) / 2)).samples.n_groups == 40


def test_copies_join_the_users_groups_in_a_chain():
    rows, groups = [0, 1, 2, 3, 3, 1, *range(4, 28)], np.arange(30) // 2
    training = training_set(table_of(SPECTRA[rows], y=np.arange(30) / 2, g=groups), group="g")
    assert training.groups.tolist() == np.maximum(groups - 2, 0).tolist()


def test_copies_do_not_make_a_few_batches_one():
    table = table_of(SPECTRA[[0, 1, 2, 3, 3, 1, 4]], y=np.arange(7) / 2, g=list("aabbccc"))
    assert training_set(table, group="g").groups.tolist() == [0, 0, 1, 1, 1, 0, 2]


def test_rows_that_recur_by_chance_are_no_copies():
    a, b = np.random.default_rng(0).integers(0, 2, (2, 100))
    training = training_set(table_of(a=a, b=b, y=np.where(a == b, "same", "other")))
    assert (training.samples.n_groups, training.warnings) == (100, ())
