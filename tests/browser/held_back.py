"""The dashboard, with long work that waits while a test holds it back. It is started in its workspace."""

import sys
import time
from pathlib import Path

from melanalysis import api
from melanalysis.cli import main


def waiting(work):
    def when_let_go(*args, **options):
        while Path(f"hold-{work.__name__}").exists():
            time.sleep(0.05)
        return work(*args, **options)

    return when_let_go


if __name__ == "__main__":
    api.evaluate, api.select, api.teach = map(waiting, (api.evaluate, api.select, api.teach))
    sys.argv = ["melanalysis", "--no-browser", "--port", sys.argv[1]]
    main()
