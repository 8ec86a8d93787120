"""Taking in other data, or another analysis. Nothing is let go until the new is known to be sound."""

import io
from contextlib import suppress
from dataclasses import replace
from functools import partial

from core import MIN_ROWS, SAMPLES, Analysis, Notice, Simulation, Table, VarsiftError, formatting, read_table

from .cache import Cache
from .study import Study, table_of, test_upload, uploaded_table
from .work import Stopped
from .workspace import State, Upload, Workspace

MIN_COLUMNS = 2


def complete(space: Workspace) -> None:
    """Runs before any page. What goes wrong with the data in use is for the page to say."""
    if "analysis" in space.files:
        _take_analysis(space, space.files["analysis"])
        space.files.pop("analysis", None)
    with suppress(VarsiftError, Stopped):
        if "incoming" in space.files:
            _take_table(space, space.files["incoming"])
    with suppress(VarsiftError, Stopped):
        _take_awaiting(space)
        _match_columns(space, table_of(space))
        if "incoming test" in space.files:
            _take_test_file(space, space.files["incoming test"])
            del space.files["incoming test"]


def incoming_table(space: Workspace) -> Table:
    """Of the file that waits to be accepted, or a refusal."""
    table = uploaded_table(space, "incoming", space.files["incoming"])
    rows, columns = table.frame.shape
    if rows < MIN_ROWS or columns < MIN_COLUMNS:
        raise VarsiftError(
            f"It reads as {formatting.counted(rows, 'row')} by {formatting.counted(columns, 'column')}, and "
            f"a model needs {MIN_ROWS} rows of {MIN_COLUMNS}. Check the file, and how it is read."
        )
    return table


def turn_away(space: Workspace) -> None:
    space.files.pop("incoming", None)
    space.caches.pop("incoming", None)


def _take_table(space: Workspace, upload: Upload) -> None:
    old = space.files.get("table")
    earlier = None if upload.reading else _earlier_analysis(space, upload)
    analysis, table = earlier or (Analysis(reading=upload.reading), incoming_table(space))
    is_correction = bool(old and earlier and _analysis_of(space, old).suits(table))
    upload = replace(upload, reading={})
    uploaded_table(space, "table", replace(upload, reading=dict(analysis.reading)), lambda *_, **__: table)
    turn_away(space)
    space.replace_upload(upload, analysis, is_correction)
    if earlier:
        space.news = [Notice("carried_over", "Your set-up carries over to this file.")]
    elif old:
        message = f"This replaces {formatting.quote(old.name)}. Upload that again, and its set-up returns."
        space.news = [Notice("replaced", message)]


def _earlier_analysis(space: Workspace, upload: Upload) -> tuple[Analysis, Table] | None:
    """The latest analysis of an upload that suits this file, with the table as it reads it."""
    shelved = [analysis for key, analysis in space.shelf.items() if key not in (*SAMPLES, "simulation")]
    shown = [space.analysis] if isinstance(space.source, Upload) else []
    awaiting = [space.awaiting] if space.awaiting else []
    for analysis in [*awaiting, *shown, *reversed(shelved)]:
        with suppress(VarsiftError):
            if analysis.reading:
                read = partial(analysis.for_file, io.BytesIO(upload.content))
                analysis, table = Cache(1).get("table", read, "Reading the file")
            else:
                table = incoming_table(space)
            if analysis.suits(table):
                space.awaiting = None
                return analysis, table
    return None


def _analysis_of(space: Workspace, upload: Upload) -> Analysis:
    return space.analysis if space.source == upload else space.shelf.get(upload.token, Analysis())


def _take_test_file(space: Workspace, upload: Upload) -> None:
    """The first is taken as it is, so that other ways of reading it can be tried."""
    working = None if not test_upload(space) or Study(space).test_trouble else test_upload(space)
    if working:
        try:
            read = partial(read_table, io.BytesIO(upload.content))
            _ = space.analysis.problem(
                table_of(space), Cache(1).get("test", read, "Reading the file")
            ).test_rows
        except VarsiftError as error:
            message = f"{formatting.quote(upload.name)} was not loaded, so the test file stays. {error}"
            space.news = [Notice("refused", message, serious=True)]
            return
    space.files["test"] = upload
    space.do(space.analysis.with_test_file({}))
    if working:
        space.news = [Notice("replaced", f"This test file replaces {formatting.quote(working.name)}.")]


def _take_awaiting(space: Workspace) -> None:
    """An analysis that was loaded before its sample was picked."""
    if space.awaiting and not isinstance(space.source, Upload) and space.awaiting.suits(table_of(space)):
        space.do(replace(space.awaiting, reading={}))
        space.awaiting, space.news = None, [Notice("loaded", "The analysis that you loaded is applied.")]


def _take_analysis(space: Workspace, file: Upload) -> None:
    try:
        analysis = Analysis.load(io.BytesIO(file.content))
    except VarsiftError as error:
        space.news = [
            Notice("refused", f"{formatting.quote(file.name)} was not loaded. {error}", serious=True)
        ]
        return
    if state := _data_for(space, analysis):
        space.go(state)
        space.awaiting = None
        space.revision += 1
        space.news = [Notice("loaded", f"Loaded {formatting.quote(file.name)}.")]
        return
    space.awaiting = analysis
    message = (
        f"{formatting.quote(file.name)} is for a table with the columns "
        f"{formatting.listing(analysis.columns)}. Upload that on the Data page, or pick it there if it is a "
        "sample, and the analysis will be applied."
    )
    space.news = [Notice("awaits_table", message)]


def _data_for(space: Workspace, analysis: Analysis) -> State | None:
    """The data that it suits: that which is shown, or else the visitor's file."""
    source, upload = space.source, space.files.get("table")
    if source is not None and not isinstance(source, Upload) and analysis.suits(table_of(space)):
        return State(source, replace(analysis, reading={}))
    if upload:
        with suppress(VarsiftError):
            suited, table = analysis.for_file(io.BytesIO(upload.content))
            if analysis.suits(table):
                return State(upload, suited)
    return None


def _match_columns(space: Workspace, table: Table) -> None:
    """Another file, or another reading of it, may have other columns."""
    matched, notices = space.analysis.for_table(table)
    if matched != space.analysis:
        space.amend(matched)
    told, space.views["mismatches"] = space.views.get("mismatches", []), list(map(str, notices))
    if not isinstance(space.source, Simulation):
        space.news += [notice for notice in notices if str(notice) not in told]
