"""The one place where the dashboard changes what is stored.

Streamlit answers a late message from the browser with whatever callback has that widget's key now. So a control that
writes is keyed by what it changes and the value that it shows, and a message about anything else finds no widget.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from melanalysis import api
from melanalysis.dashboard import components
from melanalysis.dashboard.choices import change_settings, choose_data, choose_model, remember
from melanalysis.dashboard.study import Study
from melanalysis.datasets import history, store, stored_files
from melanalysis.datasets.commands import Command, require_same
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.removing import Removal
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.models import kept
from melanalysis.models.trained import TrainedModel
from melanalysis.storage.files import digest
from melanalysis.teaching import hand_ins, lesson_text, picks
from melanalysis.teaching.course import Course


class Write(NamedTuple):
    """A change that the user can ask for. Carried out twice, or once what it replaces has changed, it does nothing."""

    about: object
    """What it changes, from which value and to which."""
    carry_out: Callable[[], object]


def attempt(change: Callable[[], object]) -> None:
    """For widgets' callbacks, which cannot draw: a failure is shown at the top of the next run."""
    try:
        change()
    except (MelanalysisError, OSError) as error:
        st.session_state["failure"] = f"Nothing was changed. {error}"


def button(label: str, write: Write, beside: str = "", **options: Any) -> None:
    """``beside`` tells it from another on the page that does the same."""
    st.button(label, _key(label, write.about, beside), on_click=attempt, args=(write.carry_out,), **options)


def asking_first(label: str, question: str, yes: str, write: Write, **options: Any) -> None:
    """For what cannot be undone."""
    with st.popover(label, key=_key(label, write.about), **options):
        st.markdown(question)
        button(yes, write, icon=":material/warning:")


def control(about: object, shown: Any, write: Callable[[Any], Write]) -> dict[str, Any]:
    """Arguments for a widget whose change is a write. The widget must be given ``shown`` as its default.

    Its key is never used again once it has been changed, or has shown something else.
    """
    turns, name = st.session_state.setdefault("controls-turns", {}), _key(about)
    last, turn, sent = turns.get(name, (shown, 0, []))
    turn += last != shown or bool(sent)
    key, sent = f"{name}-{turn}", []
    turns[name] = shown, turn, sent

    def changed() -> None:
        """A second change may come before the page has shown the first."""
        if (new := st.session_state[key]) != [shown, *sent][-1]:
            sent.append(new)
            attempt(lambda: write(new).carry_out())

    return {"key": key, "on_change": changed}


def select(
    label: str, options: Collection[Any], about: object, shown: Any, write: Callable[[Any], Write], **more: Any
) -> None:
    place = list(options).index(shown) if shown in options else None
    st.selectbox(label, list(options), place, **control(about, shown, write), **more)


def submit(label: str, write: Callable[[], Write | None], **options: Any) -> None:
    """A form's button. The form's key must name what it changes, and the values that it shows."""
    st.form_submit_button(label, on_click=attempt, args=(lambda: (made := write()) and made.carry_out(),), **options)


def _key(*about: object) -> str:
    return f"write-{digest(repr(about).encode(errors='replace'))[:16]}"


def editing(seen: Dataset, *edits: Edit) -> Write:
    return commanding(Command.of(seen, *edits))


def commanding(command: Command) -> Write:
    """What this tab has itself just set, and the page has not shown yet, may be replaced too."""

    def carry_out() -> None:
        own, now = st.session_state.setdefault("own-steps", set()), store.open_stored(command.name)
        last = history.last_step(now)
        about = [[(edit.subject, *edit.values) for edit in edits] for edits in (last, command.edits)]
        corrects_own = last and last[0].step in own and about[0] == about[1] and now.key == command.key
        after = store.apply(Command.of(now, *command.edits) if corrects_own else command)
        own.update(edit.step for edit in after.edits[-1:] if after.stamp != now.stamp)

    return Write(command, carry_out)


def undoing(seen: Dataset, forward: bool = False) -> Write:
    step = history.next_step(seen) if forward else history.last_step(seen)
    return Write((seen.key, forward, step), partial(store.redo if forward else store.undo, seen.name, step))


def setting_kind(seen: Dataset, kind: str) -> Write:
    return Write((seen.key, seen.kind, kind), partial(store.set_kind, seen, kind))


def renaming(seen: Dataset, name: str) -> Write:
    return Write((seen.key, seen.name, name), lambda: choose_data(store.rename(seen.name, name), renamed=True))


def adding(seen: Dataset, more: Dataset, told: Callable[[bool], None]) -> Write:
    """``told`` hears whether the photographs were there already."""
    about = seen.key, [photograph.id for photograph in more.photographs], more.edits
    return Write(about, lambda: told(bool(store.add(seen.name, more).twins)))


def removing(previewed: Removal) -> Write:
    def carry_out() -> None:
        store.store_removal(previewed)
        change_settings(where=())  # it may name who has gone
        others = store.holding(previewed.photographs)
        st.session_state["notice"] = "Removed." + (" Another data set still has one of them." if others else "")

    return Write((previewed.before.stamp, str(previewed)), carry_out)


def deleting(name: str) -> Write:
    """It need not be readable."""
    seen = store.revision(name)

    def carry_out() -> None:
        try:
            if store.stored_name(name):
                store.delete(name, seen)
        finally:
            choose_data(store.stored_name(name) or store.PRACTICE)

    return Write((name, seen), carry_out)


def clearing_previews() -> Write:
    def carry_out() -> None:
        stored_files.clear_previews()
        st.session_state["notice"] = "Cleared."

    return Write("previews", carry_out)


def naming_run(evaluation: Evaluation, name: str) -> Write:
    return Write(name, partial(api.keep_run, evaluation, name))


def keeping_model(model: TrainedModel, title: str) -> Write:
    return Write(title, lambda: choose_model(kept.keep(model, title)))


def removing_model(key: str) -> Write:
    return Write(key, partial(kept.remove, key))


def picking(
    dataset: str, lesion_id: str, seen: picks.Pick, changes: Mapping[str, Any], then: Callable[[], None]
) -> Write:
    """Change some fields of what the teacher has said of a lesion."""

    def carry_out() -> None:
        require_same(True, lesion_id in store.open_stored(dataset).ungrouped)
        picks.change_pick(lesion_id, seen, changes)
        then()

    return Write((lesion_id, [getattr(seen, name) for name in changes], changes), carry_out)


def rewording(kind: str, seen: bytes, text: lesson_text.LessonText | None) -> Write:
    return Write((kind, digest(seen), text), partial(lesson_text.change_text, text, kind, seen))


def handed_out(study: Study, course: Course, content: Callable[[Course], bytes]) -> Callable[[], bytes]:
    """For a download. It heeds what is stored when it is taken, since another tab may have vetoed or removed a patient.

    The quiz is recorded then, and not when it is looked at.
    """

    def taken() -> bytes:
        require_same(True, study.is_current)
        now, text = study.picks(), lesson_text.text_for(course.cohort.kind)
        is_same = (list(now.items()), text) == (list(course.picks.items()), course.text)
        own = course if is_same else replace(course, picks=now, text=text)
        file = content(own)
        hand_ins.record_quiz(own)
        return file

    return taken


def handing_in(lines: Sequence[str], unrecorded: Sequence[hand_ins.Quiz]) -> Write:
    """The page then shows the pack of the last code. Codes from the quiz on this page need no download before them."""

    def carry_out() -> None:
        taken = st.session_state["codes-taken"] = hand_ins.hand_in("\n".join(lines), unrecorded)
        for key in taken.quizzes[-1:]:
            remember("results-of", key)

    return Write(lines, carry_out)


def removing_hand_ins(key: str, seen: Mapping[str, hand_ins.HandIn]) -> Write:
    return Write((key, seen), partial(hand_ins.remove_hand_ins, key, seen))


def placing(name: str, key: object, data: Mapping[str, Any], write: Callable[[Any], Write]) -> None:
    """A component whose event ``placed`` is a write. ``key`` must name what it changes, and what it shows."""
    components.mount(name, _key(name, key), data, placed=lambda sent: attempt(write(sent).carry_out))
