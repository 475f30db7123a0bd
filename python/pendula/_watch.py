"""Waits for a call to the library, with a progress bar, and passes on Ctrl-C.

The call runs on a thread of its own. Python handles signals only on the main thread, and ctypes
would swallow an exception that one raised within a callback.
"""

import logging
import threading
import warnings
from collections.abc import Callable
from typing import Any

from ._errors import PendulaWarning
from ._library import PD_WARNING, OnProgress, Receiver, message_of, pd_listener

# In seconds.
BAR_DELAY = 1.0
BAR_INTERVAL = 0.1
STOPPING_TIME = 0.5

BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}]"

# Interrupted runs, each of which has its folder locked until it ends.
holding_folders: list[threading.Thread] = []


class Watch:
    def __init__(self) -> None:
        self.activity, self.fraction = "Compiling", 0.0
        self.is_stopping = False
        self.remarks: list[tuple[int, str]] = []
        self.failure: BaseException | None = None
        self.ended = threading.Event()

    def run(self, work: Callable[[pd_listener, Any], None], shows_bar: bool, saves: bool) -> None:
        """`work` gets a listener and an on_progress. If it `saves`, Ctrl-C waits for it to do so.
        Work that has nothing to save and is slow to stop, such as a GPU's compiler, is left to end
        by itself."""
        worker = threading.Thread(target=self.perform, args=[work], name="pendula")
        try:
            for earlier in holding_folders if saves else []:
                earlier.join()
            worker.start()
            if not self.ended.wait(BAR_DELAY) and shows_bar:
                self.show_bar()
            self.ended.wait()
        except BaseException:
            self.is_stopping = True
            if not self.ended.wait(STOPPING_TIME) and saves and worker.is_alive():
                holding_folders.append(worker)
                self.ended.wait(0 if self.activity == "Compiling" else None)
            raise
        for severity, message in self.remarks:
            if severity == PD_WARNING:
                warnings.warn(message, PendulaWarning, stacklevel=3)
            else:
                logging.getLogger("pendula").info("%s", message)
        if self.failure:
            raise self.failure

    def perform(self, work: Callable[[pd_listener, Any], None]) -> None:
        try:
            work(pd_listener(Receiver(self.receive)), OnProgress(self.note_progress))
        except BaseException as failure:  # noqa: BLE001 - the caller's thread raises it
            self.failure = failure.with_traceback(None)
        finally:
            self.ended.set()

    def receive(self, _context: int, severity: int, message: bytes) -> None:
        self.remarks.append((severity, message_of(message)))

    def note_progress(self, _context: int, pointer: Any) -> bool:
        progress = pointer.contents
        if progress.drawing:
            self.activity, self.fraction = "Drawing", progress.drawn
        elif progress.searching:
            self.activity, self.fraction = progress.searching.decode().capitalize(), 0
        elif progress.seconds > 0:
            self.activity, self.fraction = "Integrating", progress.fraction
        return not self.is_stopping

    def show_bar(self) -> None:
        """Each activity gets a new bar, so that its time left is judged by its own pace."""
        with warnings.catch_warnings(action="ignore"):  # of a notebook without widgets
            from tqdm.auto import tqdm

        while not self.ended.is_set():
            activity = self.activity
            with tqdm(
                desc=activity, total=1, initial=self.fraction, bar_format=BAR_FORMAT, leave=False
            ) as bar:
                while not self.ended.wait(BAR_INTERVAL) and self.activity == activity:
                    bar.update(max(self.fraction - bar.n, 0))
