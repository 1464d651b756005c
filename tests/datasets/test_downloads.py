"""Downloads, against a server on the loopback interface. No test tries a live address."""

import errno
import socket
import time
from collections import Counter
from dataclasses import replace

import pytest

from melanalysis.datasets import store
from melanalysis.datasets.downloads import COLLECTIONS, ISIC_DIAGNOSES, IsicSearch, download, isic, transfer
from melanalysis.errors import MelanalysisError
from tests.archive_server import BREAK, MILK10K, SEARCH, SILENCE, ZIPS, ArchiveServer, Reply, as_json, environment

MELANOMAS = IsicSearch(("melanoma",), count=3)
FIRST_IMAGE = "/images/ISIC_0000000.jpg"


class CancelledError(Exception):
    pass


@pytest.fixture(autouse=True)
def server(fresh_home, monkeypatch):
    with ArchiveServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setitem(COLLECTIONS, "waterloo", replace(COLLECTIONS["waterloo"], files=server.checksums))
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between retries, recorded instead of sat through. Shorter ones belong to thread pools."""
    waits, sleep = [], time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: waits.append(seconds) if seconds >= 1 else sleep(seconds))
    return waits


def cancel(collection, search, task, at):
    def progress(doing, done, total):
        if doing == task and done >= at:
            raise CancelledError

    with pytest.raises(CancelledError):
        download(collection, "cancelled", search, progress)
    assert store.stored_names() == []


def diagnoses(dataset):
    return Counter(lesion.diagnosis for lesion in dataset)


def problems(dataset):
    return [f"{skip.file}: {skip.reason}" for skip in dataset.skipped if not skip.clutter]


def test_waterloo_is_stored_with_masks_and_credit_and_the_download_removed(fresh_home):
    reports = []
    download("waterloo", "Mine", progress=lambda *report: reports.append(report))
    dataset = store.open_stored("Mine")
    assert diagnoses(dataset) == {"melanoma": 3, "other": 2}
    assert all(lesion.mask.read() for lesion in dataset)
    assert dataset.kind == "clinical"
    assert "University of Waterloo" in dataset.credit and COLLECTIONS["waterloo"].licence in dataset.credit
    assert list((fresh_home / "downloads").iterdir()) == []
    percents = [done for task, done, _ in reports if task == "Downloading part 2 of 2"]
    assert percents == sorted(percents) and (percents[0], percents[-1]) == (0, 100) and len(percents) > 10


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_broken_transfer_is_resumed_or_begun_again(server, honours_range):
    server.honours_range = honours_range
    server.faults[ZIPS[0]] = [BREAK]
    assert len(download("waterloo", "w")) == 5
    first, second = server.asked_for(ZIPS[0])
    assert first.range is None and 100_000 < int(second.range[6:-1]) <= len(server.files[ZIPS[0]]) // 2


def test_a_transfer_that_gets_no_further_is_given_up(server, waits):
    server.honours_range = False
    server.faults[ZIPS[0]] = [BREAK] * 20
    with pytest.raises(MelanalysisError, match="keeps breaking off"):
        download("waterloo", "w")
    assert sum(waits) == 1 + 2 + 4 + 8 + 16


def test_a_cancelled_download_carries_on_where_it_stopped(server):
    cancel("waterloo", None, "Downloading part 2 of 2", 50)
    server.requests.clear()
    assert len(download("waterloo", "w")) == 5
    (request,) = server.requests
    assert request.path == ZIPS[1] and int(request.range[6:-1]) >= len(server.files[ZIPS[1]]) // 2


@pytest.mark.parametrize("size", [1000, 10**6], ids=["damaged", "too long"])
def test_a_bad_partial_file_is_fetched_afresh(server, fresh_home, size):
    cancel("waterloo", None, "Downloading part 1 of 2", 50)
    (partial,) = fresh_home.glob("downloads/*/.*.partial")
    partial.write_bytes(bytes(size))
    server.requests.clear()
    assert len(download("waterloo", "w")) == 5
    assert [request.range for request in server.asked_for(ZIPS[0])] == [f"bytes={size}-", None]


def test_a_wrong_checksum_stores_nothing_and_discards_that_file(server, fresh_home):
    server.files[ZIPS[1]] += b"\0"
    with pytest.raises(MelanalysisError, match=r"skin_image_data_set-2\.zip does not match its checksum"):
        download("waterloo", "w")
    assert store.stored_names() == []
    assert [path.name for path in fresh_home.glob("downloads/*/*")] == ["skin_image_data_set-1.zip"]


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(transfer, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(MelanalysisError, match="past the limit"):
        download("waterloo", "w")


def test_a_search_pages_no_further_than_it_needs_and_shares_the_count(server):
    dataset = download("isic", "i", IsicSearch(count=11))
    assert diagnoses(dataset) == {"melanoma": 4, "nevus": 4, "seborrheic-keratosis": 3}
    assert [request.query.get("cursor") for request in server.asked_for(SEARCH)] == [None, "3", None, "3", None]
    assert len(server.asked_for("/images/")) == 11
    assert problems(dataset) == []


@pytest.mark.parametrize(("kind", "image_type"), [("clinical", "clinical: close-up"), ("dermoscopic", "dermoscopic")])
def test_every_diagnosis_can_be_searched_in_each_kind(kind, image_type):
    dataset = download("isic", "i", IsicSearch(ISIC_DIAGNOSES, kind, 2 * len(ISIC_DIAGNOSES)))
    assert diagnoses(dataset) == dict.fromkeys(ISIC_DIAGNOSES, 2)
    assert {dataset.rows[lesion.id]["image_type"] for lesion in dataset} == {image_type}
    assert dataset.kind == kind


def test_each_image_keeps_its_licence_stage_and_patient(fresh_home):
    download("isic", "i", MELANOMAS)
    dataset = store.open_stored("i")
    first, second, third = dataset
    assert (dataset.rows[second.id]["copyright_license"], dataset.rows[second.id]["lesion_id"]) == (
        "CC-BY-NC",
        "IL_0000001",
    )
    assert (first.label, second.label) == ("Melanoma Invasive", "Melanoma in situ")
    assert first.group == second.group != third.group
    assert "Anonymous (CC-0): 2; Melanoma Clinic, Türkiye (CC-BY-NC): 1" in dataset.credit
    assert COLLECTIONS["isic"].credit in dataset.credit
    assert list((fresh_home / "downloads").iterdir()) == []


def test_results_without_optional_fields_are_kept_apart(server):
    for result in server.results:
        del result["metadata"]["clinical"]["patient_id"]
        result["metadata"]["clinical"]["lesion_id"] = result["attribution"] = None
    assert len({lesion.group for lesion in download("isic", "i", MELANOMAS)}) == 3


def test_a_shortfall_and_a_missing_image_are_reported(server):
    server.faults[FIRST_IMAGE] = [Reply(404)]
    dataset = download("isic", "i", IsicSearch(("melanoma", "bcc"), count=10))
    assert diagnoses(dataset) == {"melanoma": 4, "bcc": 4}
    shortfall, missing = problems(dataset)
    assert shortfall.startswith("Basal cell carcinoma") and "only 4 of the 5" in shortfall
    assert missing.startswith("ISIC_0000000.jpg") and "404" in missing


def test_a_search_that_finds_nothing_says_so(server):
    server.results.clear()
    with pytest.raises(MelanalysisError, match="no usable clinical images of melanoma"):
        download("isic", "i", MELANOMAS)


def test_a_resumed_search_fetches_only_what_is_missing_and_drops_what_is_withdrawn(server):
    cancel("isic", MELANOMAS, "Downloading images", 2)
    del server.results[0]
    server.requests.clear()
    dataset = download("isic", "i", MELANOMAS)
    assert [lesion.image for lesion in dataset] == ["ISIC_0000001.jpg", "ISIC_0000002.jpg", "ISIC_0000009.jpg"]
    assert [r.path for r in server.asked_for("/images/")] == ["/images/ISIC_0000002.jpg", "/images/ISIC_0000009.jpg"]


def test_a_busy_server_is_waited_for_and_broken_answers_asked_again(server, waits):
    server.faults[SEARCH] = [Reply(429, {"Retry-After": "7"}), BREAK]
    server.faults[FIRST_IMAGE] = [Reply(500), Reply(502), Reply(504), BREAK]
    assert len(download("isic", "i", MELANOMAS)) == 3
    assert sum(waits) == (7 + 2) + (1 + 2 + 4 + 8)


def test_a_retry_is_announced_with_its_reason_before_the_wait(server, waits):
    server.faults[SEARCH] = [Reply(429, {"Retry-After": "7"}), BREAK]
    waited = {}
    download("isic", "i", MELANOMAS, lambda task, *_: waited.setdefault(task, sum(waits)))
    assert [(task, seconds) for task, seconds in waited.items() if "Retrying" in task] == [
        ("127.0.0.1 is busy or out of order (429). Retrying after 7 s (1 of 5)", 0),
        ("The transfer from 127.0.0.1 broke off. Retrying after 2 s (2 of 5)", 7),
    ]
    assert waited["Downloading images"] == 9


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Reply(503)] * 6, "still answered 503 after 5 retries"),
        ([Reply(429, {"Retry-After": "3600"})], "wait of 60 minutes"),
        ([Reply(403)], "answered 403"),
        ([Reply(200, {"Content-Type": "text/html"}, b"<p>Sign in</p>")], "web page instead of data"),
        ([as_json([])], "no list of results"),
        ([as_json({"results": [{}], "next": "file:///absent"})], "not an http or https address"),
        ([Reply(302, {"Location": "file:///absent"})], "not an http or https address"),
    ],
)
def test_a_failed_search_is_explained(server, replies, message):
    server.faults[SEARCH] = list(replies)
    with pytest.raises(MelanalysisError, match=message) as failure:
        download("isic", "i", MELANOMAS)
    assert COLLECTIONS["isic"].address in str(failure.value)
    assert len(server.requests) == len(replies)


def test_a_bad_query_is_shown_with_the_answer(monkeypatch):
    monkeypatch.setitem(isic._TERMS, "melanoma", ("diagnosis", "melanoma"))
    with pytest.raises(MelanalysisError, match=r'did not accept the search diagnosis:"melanoma".*Could not parse'):
        download("isic", "i", MELANOMAS)


def test_a_sign_in_page_is_not_kept_as_an_image(server):
    server.faults[FIRST_IMAGE] = [Reply(200, {"Content-Type": "text/html"}, b"<p>Sign in</p>")]
    with pytest.raises(MelanalysisError, match="web page instead of data"):
        download("isic", "i", MELANOMAS)
    assert len(download("isic", "i", MELANOMAS)) == 3


def test_pages_that_go_round_in_a_circle_end(server):
    page = as_json({"results": server.results[:1], "next": f"{server.address}{SEARCH}?cursor=1"})
    server.faults[SEARCH] = [page] * 10
    assert len(download("isic", "i", MELANOMAS)) == 1
    assert len(server.asked_for(SEARCH)) == 2


def test_odd_ids_and_addresses_are_never_followed(server, fresh_home, tmp_path):
    local = tmp_path / "local.jpg"
    local.write_bytes(b"private")
    server.results[0]["isic_id"] = "../../escaped"
    server.results[1]["files"]["full"]["url"] = local.as_uri()
    dataset = download("isic", "i", MELANOMAS)
    assert [lesion.image for lesion in dataset] == ["ISIC_0000002.jpg", "ISIC_0000009.jpg", "ISIC_0000010.jpg"]
    odd_id, odd_address = problems(dataset)
    assert "not an ISIC id" in odd_id and "no http or https address" in odd_address
    assert list(fresh_home.rglob("*escaped*")) == []


@pytest.mark.parametrize("collection", ["waterloo", "milk10k", "isic"])
def test_without_a_network_the_address_is_given_at_once(collection, monkeypatch, waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Held, so that nothing else can listen there.
        for name, value in environment(f"http://127.0.0.1:{closed.getsockname()[1]}").items():
            monkeypatch.setenv(name, value)
        with pytest.raises(MelanalysisError, match="no network") as failure:
            download(collection, "d")
    assert COLLECTIONS[collection].address in str(failure.value)
    assert waits == []


def test_a_full_disk_is_explained_and_nothing_is_fetched_twice(server, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(MelanalysisError, match="No space left"):
        patch.setattr(store, "store", full)
        download("waterloo", "w")
    assert len(download("waterloo", "w")) == 5
    assert len(server.requests) == 2


def test_the_same_download_cannot_run_twice_at_once(monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", (0.5, 0.5))

    def second_tab(*_):
        download("waterloo", "second")

    with pytest.raises(MelanalysisError, match="already running"):
        download("waterloo", "first", progress=second_tab)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("waterloo", "practice"), "Choose another name"),
        (("waterloo", "w", MELANOMAS), "Only the ISIC Archive can be searched"),
        (("ham10000", "h"), "by hand, from https://doi.org/10.7910/DVN/DBW86T"),
        (("ph2", "p"), "Choose from: waterloo, milk10k, isic"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(server, arguments, message):
    with pytest.raises(MelanalysisError, match=message):
        download(*arguments)
    assert server.requests == []


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"diagnoses": ()}, "at least one diagnosis"),
        ({"diagnoses": ("other",)}, "“other” cannot be searched for"),
        ({"kind": "x-ray"}, "clinical or dermoscopic"),
        ({"count": 2}, "from 3"),
        ({"count": 20_001}, "to 20,000"),
        ({"count": 7.5}, "whole number"),
    ],
)
def test_invalid_searches_are_refused(values, message):
    with pytest.raises(MelanalysisError, match=message):
        IsicSearch(**values)


def test_a_diagnosis_named_twice_gets_one_share():
    assert IsicSearch(["nevus", "bcc", "nevus"], count=5).shares == {"nevus": 3, "bcc": 2}


def test_milk10k_comes_in_the_kind_asked_for_with_the_other_beside_it():
    dataset = download("milk10k", "m", kind="dermoscopic")
    assert [(x.image[-10:], x.diagnosis, x.other_kind[0].image[-10:]) for x in dataset] == [
        ("ISIC_1.jpg", "melanoma", "ISIC_0.jpg"),
        ("ISIC_3.jpg", "metastasis", "ISIC_2.jpg"),
        ("ISIC_5.jpg", "nevus", "ISIC_4.jpg"),
    ]
    assert "CC BY-NC" in dataset.credit


@pytest.mark.parametrize(
    ("collection", "path"), [("waterloo", ZIPS[1]), ("milk10k", f"{MILK10K}Input.zip"), ("isic", SEARCH)]
)
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Reply(404), "answered 404"),
        (Reply(503), "still answered 503"),
        (Reply(200, {"Content-Type": "text/html"}, b"<p>Sign in</p>"), "web page instead of data"),
        (BREAK, "keeps breaking off"),
        (SILENCE, "takes too long"),
    ],
)
def test_each_failure_of_each_collection_is_explained_and_then_got_over(
    server, monkeypatch, collection, path, fault, message
):
    search = MELANOMAS if collection == "isic" else None
    server.honours_range, server.faults[path] = False, [fault] * 20
    with monkeypatch.context() as patch, pytest.raises(MelanalysisError, match=message) as failure:
        patch.setattr(transfer, "RETRIES", 1)
        patch.setattr(transfer, "TIMEOUT_SECONDS", (5, 1 if fault == SILENCE else 30))
        download(collection, "d", search)
    assert (failure.value.address, store.stored_names()) == (COLLECTIONS[collection].address, [])
    server.faults.clear()
    assert len(download(collection, "d", search)) >= 3


def test_a_damaged_zip_without_a_checksum_is_not_stored_or_kept(server):
    whole = server.files[path := f"{MILK10K}Input.zip"]
    server.files[path] = whole[:2000] + bytes(100) + whole[2100:]
    with pytest.raises(MelanalysisError, match="damaged on the way"):
        download("milk10k", "m")
    server.files[path] = whole
    assert len(download("milk10k", "m")) == 3
