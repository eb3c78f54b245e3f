"""The clinical values that a model asks for, as a form made from its terms."""

from collections.abc import Callable
from functools import partial

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.term_values import format_number, read_term
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from RectalRadiomicsLib.gui.widgets import Choice, Form, Widget, lineEdit, setText
from RectalRadiomicsLib.scene.prediction.clinical import clinicalValues, typeValue
from RectalRadiomicsLib.scene.prediction.needs import canMeasure, isSize
from RectalRadiomicsLib.scene.state.patient import State

_UNKNOWN = {"centre": "Not known", "scanner": "As the images say"}


class ClinicalForm:
    def __init__(self, state: State, guarded: Callable[[Callable[..., object]], Callable[..., None]]) -> None:
        self.state, self._guarded, self._form = state, guarded, Form()
        self.widget = self._form.widget
        self._sites: dict[str, Choice] = {}
        self._terms: tuple[NumberTerm | CategoryTerm, ...] | None = None
        self._fields: dict[str, Choice | Widget] = {}

    def _build(self, terms: tuple[NumberTerm | CategoryTerm, ...]) -> None:
        self._form.clear()
        self._terms, self._fields = terms, {}
        for term in terms:
            name, action = f"clinical.{term.name}", self._guarded(partial(typeValue, self.state, term))
            if isinstance(term, CategoryTerm):
                choice = self._fields[term.name] = Choice(name, action)
                self._form.add(term.label, choice.widget)
            else:
                span = " to ".join(map(format_number, term.range or ()))
                if isSize(term.measured or term.name):
                    span = "from the contour"
                edit = self._fields[term.name] = lineEdit(name, action, span)
                edit.enabled = not isSize(term.name)
                self._form.add(f"{term.label} ({term.unit})" if term.unit else term.label, edit)
        for kind in _UNKNOWN:
            self._sites[kind] = Choice(f"site.{kind}", self._guarded(partial(self._setSite, kind)))
            self._form.add(kind.capitalize(), self._sites[kind].widget)

    def _setSite(self, kind: str, name: str) -> None:
        site = self.state.site | {kind: name}
        self.state.site = {key: text for key, text in site.items() if text}

    def _refreshSites(self, model: Model) -> None:
        """Asked only for a model that knows its sites by name."""
        given = self.state.site
        for kind, choice in self._sites.items():
            known = [site.labels[kind] for site in model.sites if kind in site.labels]
            names = dict.fromkeys(filter(None, [*known, given.get(kind), f"Another {kind}"]))
            choice.offer([(_UNKNOWN[kind], ""), *((name, name) for name in names)], given.get(kind, ""))
            self._form.showRow(choice.widget, bool(known))

    def refresh(self, model: Model) -> list[str]:
        """Returns what is missing or cannot be read."""
        terms = () if model.status == "needs tuning" else model.clinical_terms
        if terms != self._terms:
            self._build(terms)
        self._refreshSites(model)
        values, blank, problems = clinicalValues(self.state, model), [], []
        for term in terms:
            text, field = values[term.name], self._fields[term.name]
            read = read_term(term, values)
            if isinstance(term, CategoryTerm):
                titles = [(level.name, level.name) for level in term.levels]
                field.offer([("", ""), *titles], read.value)
            else:
                setText(field, text)
            if text.strip() and read.obstacle:
                problems.append(read.obstacle)
            elif not text.strip() and not canMeasure(self.state, getattr(term, "measured", None) or term.name):
                blank.append(term.label)
        if blank:
            problems.insert(0, f"Fill in: {', '.join(blank)}.")
        return problems
