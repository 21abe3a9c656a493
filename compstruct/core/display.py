"""How results show in a notebook."""

from importlib import import_module


class Displayed:
    """The one call against the order of imports: a notebook asks the result, and `report` draws it."""

    def _repr_html_(self) -> str:
        html: str = import_module("compstruct.report.notebook").as_html(self)
        return html
