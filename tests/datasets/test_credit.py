from tests.samples import labelled_by


def credit_in(*rows):
    lines = ["image,diagnosis,Attribution,Copyright_License", *(f"{n}.jpg,nevus,{row}" for n, row in enumerate(rows))]
    return labelled_by("\n".join(lines).encode(), [f"{n}.jpg" for n in range(len(rows))]).stated_credit


def test_a_tables_owner_is_named_only_beside_an_open_licence():
    assert credit_in("Skin team,CC-BY-NC", "Skin team,CC-BY-NC") == "Images by contributor: Skin team (CC-BY-NC)."
    assert credit_in("A,CC0", "B,cc by 4.0", "B,cc by 4.0") == "Images by contributor: B (cc by 4.0): 2; A (CC0): 1."
    assert credit_in("Mrs Quill,D1234567", "Mr Reed,") == ""
