"""A stand-in for the sites of the public collections, on the loopback interface, with faults to order.

Give ``ArchiveServer().environment`` to whatever downloads. The made-up Waterloo zips cannot have the real checksums,
so a test of Waterloo also puts ``checksums`` in place of its ``files`` in the catalogue.
"""

import hashlib
import io
import json
import re
import threading
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
from PIL import Image

from tests.samples import BROWN, SLATE, disc, painted

SEARCH = "/api/v2/images/search/"
ZIPS = ("/waterloo/skin_image_data_set-1.zip", "/waterloo/skin_image_data_set-2.zip")

MILK10K = "/milk10k/MILK10k_Training_"

SILENCE = "silence"
"""A fault: say nothing until the server stops."""
BREAK = "break"
"""A fault: promise the whole answer, and hang up halfway."""

_MELANOMA = ("Malignant", "Malignant melanocytic proliferations (Melanoma)")
_NEVUS = ("Benign", "Benign melanocytic proliferations", "Nevus")
_DIAGNOSES = [
    (*_MELANOMA, "Melanoma Invasive"),
    (*_MELANOMA, "Melanoma in situ"),
    (*_MELANOMA, "Melanoma, NOS"),
    (*_NEVUS, "Nevus, Atypical, Dysplastic, or Clark"),
    _NEVUS,
    (*_NEVUS, "Nevus, NOS, Junctional"),
    ("Benign", "Benign epidermal proliferations", "Seborrheic keratosis"),
    ("Benign", "Benign soft tissue proliferations - Vascular"),
    ("Malignant", "Malignant adnexal epithelial proliferations - Follicular", "Basal cell carcinoma"),
]
_CREDITS = [("CC-0", "Anonymous"), ("CC-BY-NC", "Melanoma Clinic, Türkiye")]
_TERM = r'(diagnosis_[1-5]|image_type):"([^"]+)"'
_CLAUSE = rf"{_TERM}|\({_TERM}(?: OR {_TERM})*\)"


@dataclass
class Reply:
    status: int
    headers: dict = field(default_factory=dict)
    body: bytes = b""


@dataclass
class Request:
    path: str
    query: dict
    range: str | None


class ArchiveServer:
    """A context manager. Of each kind, it holds ``each`` images of every row of ``_DIAGNOSES``, two to a patient."""

    def __init__(self, each=4, page_size=3):
        self.page_size = page_size
        self.honours_range = True
        self.requests = []
        self.faults = defaultdict(list)
        """For a path, what its next requests get: a ``Reply``, ``BREAK``, or None for the usual answer."""
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.archive = self
        self.address = f"http://127.0.0.1:{self._http.server_port}"
        self.environment = environment(self.address)
        self.files = {
            ZIPS[0]: _zip("Skin Image Data Set-1/skin_data/melanoma", SLATE, range(3)),
            ZIPS[1]: _zip("Skin Image Data Set-2/skin_data/notmelanoma", BROWN, range(3, 5)),
        }
        self.checksums = {path.rpartition("/")[2]: hashlib.sha256(self.files[path]).hexdigest() for path in ZIPS}
        self.files |= _milk10k()
        self.stopped = threading.Event()
        self.results = []
        for image_type in ("clinical: close-up", "dermoscopic"):
            for levels in _DIAGNOSES * each:
                self._add_image(image_type, levels)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()

    def asked_for(self, start):
        return [request for request in self.requests if request.path.startswith(start)]

    def answer(self, request):
        if request.path == SEARCH:
            return self._search(request.query)
        if image := re.fullmatch(r"/images/ISIC_(\d+)\.jpg", request.path):
            number = int(image[1])
            colour = SLATE if _DIAGNOSES[number % len(_DIAGNOSES)][:2] == _MELANOMA else BROWN
            content = _photograph(number, colour)
        elif (content := self.files.get(request.path)) is None:
            return Reply(404)
        if not (request.range and self.honours_range):
            return Reply(200, body=content)
        start = int(re.fullmatch(r"bytes=(\d+)-", request.range)[1])
        if start >= len(content):
            return Reply(416, {"Content-Range": f"bytes */{len(content)}"})
        return Reply(206, {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}, content[start:])

    def _add_image(self, image_type, levels):
        number = len(self.results)
        licence, attribution = _CREDITS[number % 2]
        clinical = {f"diagnosis_{level}": term for level, term in enumerate(levels, start=1)}
        clinical |= {"patient_id": f"IP_{number // 2:07}", "lesion_id": f"IL_{number:07}"}
        self.results.append(
            {
                "isic_id": f"ISIC_{number:07}",
                "copyright_license": licence,
                "attribution": attribution,
                "files": {"full": {"url": f"{self.address}/images/ISIC_{number:07}.jpg"}},
                "metadata": {"acquisition": {"image_type": image_type}, "clinical": clinical},
            }
        )

    def _search(self, query):
        clauses = query.get("query", "").split(" AND ")
        if not all(re.fullmatch(_CLAUSE, clause) for clause in clauses):
            return as_json({"message": "Could not parse search query."}, 400)
        found = [
            result
            for result in self.results
            if all(any(term in _terms(result) for term in re.findall(_TERM, clause)) for clause in clauses)
        ]
        start = int(query.get("cursor", 0))
        end = start + min(int(query["limit"]), self.page_size)
        following = f"{self.address}{SEARCH}?{urlencode(query | {'cursor': end})}" if end < len(found) else None
        return as_json({"results": found[start:end], "next": following} | ({} if start else {"count": len(found)}))


def environment(address):
    """The variables that send every download to ``address``."""
    return {
        "MELANALYSIS_MILK10K_URL": f"{address}/milk10k",
        "MELANALYSIS_WATERLOO_URL": f"{address}/waterloo/",
        "MELANALYSIS_ISIC_URL": f"{address}/api/v2/",
        "no_proxy": "127.0.0.1",
    }


def as_json(content, status=200):
    return Reply(status, {"Content-Type": "application/json"}, json.dumps(content).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        archive, parts = self.server.archive, urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(parts.query).items()}
        request = Request(parts.path, query, self.headers["Range"])
        archive.requests.append(request)
        fault = archive.faults[request.path].pop(0) if archive.faults[request.path] else None
        if fault == SILENCE:
            archive.stopped.wait()
            return
        reply = fault if isinstance(fault, Reply) else archive.answer(request)
        try:
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[: len(reply.body) // 2] if fault == BREAK else reply.body)
        except ConnectionError:
            pass  # The client cancelled.

    def log_message(self, *_):
        pass


def _terms(result):
    return {term for part in result["metadata"].values() for term in part.items()}


def _encoded(pixels, form):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, form)
    return content.getvalue()


def _photograph(seed, colour):
    noise = np.random.default_rng(seed).integers(-9, 10, (128, 128, 3))
    return _encoded((painted(disc(128, 24), colour) + noise).astype(np.uint8), "JPEG")


def _zip(folder, colour, numbers):
    """Laid out like the real ones. ``Thumbs.db`` makes it long enough to arrive in many pieces."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(f"{folder}/dermquest/Thumbs.db", np.random.default_rng(0).bytes(300_000))
        for number in numbers:
            archive.writestr(f"{folder}/dermquest/D{number}_orig.jpg", _photograph(1000 + number, colour))
            archive.writestr(f"{folder}/dermquest/D{number}_contour.png", _encoded(disc(128, 24), "PNG"))
    return content.getvalue()


def _milk10k():
    """Three lesions, in its layout."""
    truth, metadata, supplement = ["lesion_id,MEL,NV"], ["lesion_id,image_type,isic_id"], ["isic_id,diagnosis_full"]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for lesion, diagnosis in enumerate(["Melanoma in situ", "Melanoma metastasis", "Nevus"]):
            truth.append(f"IL_{lesion},{'0.0,1.0' if diagnosis == 'Nevus' else '1.0,0.0'}")
            for number, kind in enumerate(["clinical: close-up", "dermoscopic"], start=2 * lesion):
                metadata.append(f"IL_{lesion},{kind},ISIC_{number}")
                supplement.append(f"ISIC_{number},{diagnosis}")
                archive.writestr(f"MILK10k_Training_Input/IL_{lesion}/ISIC_{number}.jpg", _photograph(number, BROWN))
    tables = {"GroundTruth": truth, "Metadata": metadata, "Supplement": supplement}
    return {f"{MILK10K}{name}.csv": "\n".join(rows).encode() for name, rows in tables.items()} | {
        f"{MILK10K}Input.zip": content.getvalue()
    }
