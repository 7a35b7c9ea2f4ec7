"""A result for the terminal, at 80 columns. Every cell is a `Text`, so none is read as markup."""

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from dentometry.io.result import Result
from dentometry.report import ceph_wording, perio_wording, wording
from dentometry.report.wording import Statement, printable, quantity, span

_SEVERITY_STYLES = ("dim", "yellow", "bold red")
_STAGE_STYLES = {"I": "yellow", "II": "bold yellow", "III-IV": "bold red"}


def tables(result: Result, title: str) -> RenderableType:
    body = _cephalogram(result) if result.kind == "ceph" else _periapical(result)
    return Group(
        Text(printable(title), "bold"),
        *body,
        *(Text(line, "dim") for line in (wording.provenance(result), *wording.cautions(result))),
        *(Text(line, "yellow") for line in wording.warnings(result)),
    )


def plain_table(*headers: str, left: tuple[int, ...]) -> Table:
    columns = (
        Column(header, justify="left" if index in left else "right", overflow="fold")
        for index, header in enumerate(headers)
    )
    return Table(
        *columns, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False, pad_edge=False
    )


def _cephalogram(result: Result) -> list[RenderableType]:
    table = plain_table("Measure", "Value", "95% interval", "Norm", "Off by", left=(0, 3))
    notes: dict[str, int] = {}
    analyses = result.norms or {"Measures": dict.fromkeys(result.measures)}
    for analysis, norms in analyses.items():
        table.add_row(Text(printable(analysis), "bold cyan"))
        for key, norm in norms.items():
            measure = ceph_wording.measure_of(result, key)
            norm_cell = Text(ceph_wording.norm_text(norm))
            if norm and norm.note:
                norm_cell.append(f" [{notes.setdefault(norm.note, len(notes) + 1)}]", "dim")
            table.add_row(
                Text(f" {ceph_wording.name(key)}"),
                Text(quantity(measure.value, measure.unit), "bold"),
                Text(span(measure.interval, measure.unit)),
                norm_cell,
                _mark(ceph_wording.deviation(measure.value, norm)),
            )
    listed = [(key, norm) for norms in analyses.values() for key, norm in norms.items()]
    remarks = [ceph_wording.BISECTED]
    if notes:
        remarks.insert(0, "  ".join(f"[{n}] {printable(note)}" for note, n in notes.items()))
    remarks += ceph_wording.gaps(result, listed)
    return [
        table,
        Text(),
        *(part for statement in ceph_wording.summary(result) for part in _statement(statement)),
        *(Text(remark, "dim") for remark in remarks),
    ]


def _statement(statement: Statement) -> tuple[RenderableType, RenderableType]:
    verdict = Text(f"{statement.topic}: {statement.verdict}", "bold")
    return verdict, Padding(Text(statement.detail), (0, 0, 0, 2), expand=False)


def _mark(sds: float | None) -> Text:
    if sds is None:
        return Text()
    return Text(f"{sds:+z.1f} SD", _SEVERITY_STYLES[ceph_wording.severity(sds)])


def _periapical(result: Result) -> list[RenderableType]:
    table = plain_table(
        "Tooth",
        "Site",
        "Bone\nloss",
        "95%\ninterval",
        "Stage",
        "CEJ to\nbone",
        "Ratio and\nclass (Banks)",
        "Furcation",
        left=(0, 1, 4, 6, 7),
    )
    for index, tooth in enumerate(result.teeth):
        for row, (side, site) in enumerate(tooth.sites.items()):
            ratio = f"{quantity(site.pbl_pct, '%', 0):>4} {site.pbl_class or ''}"
            furcation = "" if row else tooth.furcation or ""
            table.add_row(
                Text("" if row else perio_wording.tooth_name(result, index), "bold cyan"),
                Text(side),
                Text(perio_wording.loss(site), "bold"),
                Text(perio_wording.loss_interval(site)),
                Text(perio_wording.stage(site), _STAGE_STYLES.get(site.stage or "", "")),
                Text(quantity(site.cej_to_bone_mm, "mm")),
                Text(ratio, "dim"),
                Text(furcation, "bold red" if furcation == "involved" else ""),
            )
    parts: list[RenderableType] = [table, Text()] if result.teeth else []
    remarks = perio_wording.notes(result)
    if worst := perio_wording.worst_site(result):
        name, site = worst
        loss = f"{perio_wording.loss(site)} bone loss ({perio_wording.loss_interval(site)})"
        parts.append(Text(f"Worst site: {name}, {loss}, stage {perio_wording.stage(site)}", "bold"))
        remarks.insert(0, "The ratio of Banks et al. counts the healthy gap below the CEJ as loss.")
    parts += map(Text, (perio_wording.unmeasured(result), *perio_wording.findings(result)))
    return [*parts, *(Text(remark, "dim") for remark in remarks)]
