import melanalysis as ma
from melanalysis.datasets import store
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.samples import write_lesions


def test_deleting_the_last_data_set_with_a_lesion_erases_its_note_but_not_its_veto(tmp_path, fresh_home):
    source = ma.load(write_lesions(tmp_path, "a", "b"))
    picks = {source[0].id: Pick("always", "Seen on Monday"), source[1].id: Pick("never", "Shows a tattoo")}
    for name, (lesion_id, pick) in zip(("one", "two"), picks.items(), strict=True):
        store.store(source, name)
        save_pick(lesion_id, pick)
    store.delete("one")
    assert saved_picks() == picks
    store.delete("two")
    assert saved_picks() == {source[1].id: Pick("never")}
