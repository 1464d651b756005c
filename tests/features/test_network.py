"""The image network: PyTorch's values without PyTorch, and weights that come only when they are asked for."""

import hashlib
import time
from dataclasses import replace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.features import network
from tests.archive_server import ArchiveServer, Reply

PATH = f"/{network.NAME}/resolve/main/model.safetensors"
CONTENT = np.random.default_rng(0).bytes(3 * 10**6)


class CancelledError(Exception):
    pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ArchiveServer() as server:
        server.files[PATH] = CONTENT
        for name, value in (server.environment | {"HF_ENDPOINT": server.address}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("MELANALYSIS_DEEP_WEIGHTS", str(tmp_path / "weights"))
        monkeypatch.setattr(network, "_SHA256", hashlib.sha256(CONTENT).hexdigest())
        yield server


@pytest.fixture
def few(practice):
    return replace(practice, photographs=practice.photographs[::10])


@pytest.mark.usefixtures("image_network")
def test_it_gives_pytorchs_values(practice):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    config = transformers.Dinov2Config(hidden_size=network.WIDTH, num_attention_heads=6, image_size=518)
    theirs = transformers.Dinov2Model.from_pretrained(network.weights_path().parent, config=config).eval()
    pixels = np.asarray(practice[0].read_photograph().resize((224, 224)))
    scaled = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        states = theirs(torch.tensor(scaled.transpose(2, 0, 1)[None]).float(), output_hidden_states=True).hidden_states
        expected = [theirs.layernorm(states[block])[0].numpy() for block in (8, 12)]
    assert np.array(network.tokens(pixels, (8, 12))) == pytest.approx(np.array(expected), abs=2e-3)


def test_nothing_is_fetched_unless_a_deep_model_is_named(hub, few):
    ma.predict(few)
    ma.evaluate(few, model="adapted", folds=2)
    assert hub.requests == []
    assert not network.is_here()


def test_a_cancelled_fetch_carries_on_where_it_stopped(hub):
    def cancel(task, done, total):
        if done >= 1:
            raise CancelledError

    with pytest.raises(CancelledError):
        network.fetch(cancel)
    assert not network.is_here()
    for _ in range(2):
        network.fetch()
    assert network.weights_path().read_bytes() == CONTENT
    assert [bool(request.range) for request in hub.requests] == [False, True]


@pytest.mark.parametrize(
    "fault", [Reply(404), Reply(200, body=b"a captive portal's page")], ids=["missing", "another file"]
)
def test_a_failed_fetch_says_what_to_do_and_leaves_a_working_product(hub, few, fresh_home, monkeypatch, fault):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    hub.faults[PATH] = [fault] * 20
    with pytest.raises(ma.MelanalysisError, match=r"could not be fetched.*still work"):
        ma.predict(few, "clinical-deep")
    assert not network.is_here()
    assert ma.predict(few, "clinical")["score"].notna().any()


def test_a_damaged_file_is_named(hub):
    network.fetch()
    with pytest.raises(ma.MelanalysisError, match=r"Delete .*model\.safetensors"):
        network.tokens(np.zeros((28, 28, 3), np.uint8), (1,))
