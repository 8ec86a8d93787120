"""Where workspaces are kept, in memory only, so that a refresh or a laptop's sleep loses nothing.

Streamlit's session holds only a random token, of which the browser's tab has a copy. A new session that is
told the last one's token takes its workspace. What departed visitors leave is bounded in time and in size.
"""

import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import SAMPLES

from .workspace import State, Upload, Workspace

FIRST_SAMPLE = "pima"
FROM_COMMAND = "command"  # the token of the file in `varsift FILE`
RESULTS_SECONDS = 30  # after leaving; they can be worked out again
WORK_SECONDS = 2 * 60 * 60  # files and analyses
WORK_BYTES = 500 * 2**20  # of all departed visitors together
BYTES_PER_STEP, BYTES_PER_COLUMN = 2_000, 200  # of an analysis, generously


@dataclass
class Visit:
    space: Workspace
    session: str | None  # None once Streamlit's side of it is closed
    left: float | None = None

    @property
    def size(self) -> int:
        space = self.space
        analyses = [state.analysis for state in (space.present, *space.past, *space.future)]
        analyses += space.shelf.values()
        columns = {id(analysis.columns): len(analysis.columns) for analysis in analyses}  # steps share them
        files = sum(len(file.content) for file in space.files.values())
        return files + BYTES_PER_STEP * len(analyses) + BYTES_PER_COLUMN * sum(columns.values())


class Visits:
    def __init__(self) -> None:
        self.by_token: dict[str, Visit] = {}
        self._lock = Lock()

    def begin(self, space: Workspace, session: str) -> str:
        token = secrets.token_hex(16)
        with self._lock:
            self.by_token[token] = Visit(space, session)
        return token

    def hand_over(self, token: str, is_here: Callable[[str], bool]) -> Workspace | None:
        """A copy of that workspace. The original is emptied, unless a duplicated tab still shows it."""
        with self._lock:
            visit = self.by_token.get(token)
            if visit is None or visit.space.source is None:
                return None
            space = visit.space.copy()
            if visit.session is None or not is_here(visit.session):
                visit.space.become(Workspace(State.fresh(None)))
            return space

    def remove_data(self, space: Workspace) -> None:
        """From that workspace, and from any copy of it that holds no other file."""
        files = {file.token for file in space.files.values()} - {FROM_COMMAND}
        with self._lock:
            for visit in self.by_token.values():
                theirs = {file.token for file in visit.space.files.values()} - {FROM_COMMAND}
                if visit.space is space or (theirs and theirs <= files):
                    visit.space.become(Workspace(State.fresh(SAMPLES[FIRST_SAMPLE])))

    def sweep(self, now: float, is_here: Callable[[str], bool], close: Callable[[str], None]) -> None:
        with self._lock:
            departed = []
            for token, visit in self.by_token.items():
                if visit.session and is_here(visit.session):
                    visit.left = None
                    continue
                visit.left = now if visit.left is None else visit.left
                if visit.session and now - visit.left >= RESULTS_SECONDS:
                    close(visit.session)
                    visit.session, visit.space.caches = None, {}
                if visit.session is None:
                    departed.append((visit.left, token))
            room = WORK_BYTES
            for left, token in sorted(departed, reverse=True):
                visit = self.by_token[token]
                if visit.size <= room and now - left < WORK_SECONDS and visit.space.source is not None:
                    room -= visit.size
                else:
                    self.by_token.pop(token).space.become(Workspace(State.fresh(None)))


VISITS = Visits()


def workspace() -> Workspace:
    visit = VISITS.by_token.get(st.session_state.get("token", ""))
    if visit is None:
        context = get_script_run_ctx()
        space = _first_workspace()
        st.session_state.token = VISITS.begin(space, context.session_id if context else "")
        return space
    return visit.space


def is_here(session: str) -> bool:
    return Runtime.exists() and Runtime.instance().is_active_session(session)


def remove_my_data() -> None:
    VISITS.remove_data(workspace())
    for key in set(st.session_state) - {"token", "arrival", "link", "handed_over"}:
        del st.session_state[key]


def _first_workspace() -> Workspace:
    if file := os.environ.get("VARSIFT_FILE"):
        upload = Upload(Path(file).name, Path(file).read_bytes(), FROM_COMMAND)
        return Workspace(State.fresh(upload), files={"table": upload})
    return Workspace(State.fresh(SAMPLES[FIRST_SAMPLE]))
