from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from mmdesk.core import clustering as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.clustering.baskets import Layout, read_market
from mmdesk.methods.clustering.rule_blocks import BASKETS, Findings
from mmdesk.methods.clustering.samples import RECEIPTS
from mmdesk.report import Reading, Report, TableBlock
from mmdesk.tables import Column, Table, roles

MOST_SETS = 100_000
MOST_RULES = 500_000
LAYOUT = msg("Layout of the table")
LAYOUTS = {
    "binary": msg("A column for each item, holding 0/1 or yes/no"),
    "attributes": msg("Categories, each read as column=value"),
    "items": msg("Cells that name the items"),
}
_ALGORITHM_NAMES = {"eclat": "Eclat", "fp_growth": "FP-growth", "apriori": "Apriori"}


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemColumns(fields.Columns):
    def suggest(self, free: Sequence[Column]) -> Any:
        fitting = (column for column in free if column.kind == "text" or roles.is_category(column))
        return [column.name for column in fitting if not roles.is_identifier(column) and not roles.is_time(column)]


@dataclass(frozen=True, eq=False, kw_only=True)
class BasketColumn(fields.Column):
    """Preselects an id that repeats, as the order number does in a table of order lines."""

    def suggest(self, free: Sequence[Column]) -> Any:
        ids = [column for column in free if roles.is_identifier(column)]
        return next((column.name for column in ids[:1] if len(column.cells.unique()) < 0.8 * len(column)), None)


@dataclass(frozen=True, eq=False)
class Separator(fields.Words):
    """Kept exactly, since it may be a space."""

    def parse(self, value: Any, table: Table) -> str:
        return str(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Share(fields.Number):
    def parse(self, value: Any, table: Table) -> float:
        share = fields.parse_number(value)
        if not 0 < share <= 1:
            raise InputError(msg("{value:full} is not a share above 0 and at most 1. Write 5% as 0.05.", value=share))
        return share


class Options(BaseOptions):
    columns: Annotated[
        list[str],
        ItemColumns(msg("Columns of items"), msg("Names of items, 0/1 columns, or categories."), kinds=fields.ANY_KIND),
    ]
    basket: Annotated[
        str | None,
        BasketColumn(
            msg("Basket column"),
            msg("Rows that share this id are one basket. Without it each row is one."),
            kinds=fields.ANY_KIND,
        ),
    ] = None
    min_support: Annotated[
        float, Share(msg("Least support"), msg("The share of all baskets that must hold a set of items."))
    ] = 0.05
    min_confidence: Annotated[
        float, Share(msg("Least confidence"), msg("The share of the baskets with A that must also have B."))
    ] = 0.6
    min_lift: Annotated[
        float,
        fields.Number(
            msg("Lift to exceed"),
            msg("At 1 or less, B is no commoner with A than without. 0 keeps every rule."),
            at_least=0,
            advanced=True,
        ),
    ] = 1.0
    max_length: Annotated[
        int,
        fields.Integer(
            msg("Most items in a set"), msg("Both sides of a rule count."), at_least=1, at_most=100, advanced=True
        ),
    ] = 4
    layout: Annotated[
        Layout | None,
        fields.Choice(
            LAYOUT, msg("The report shows how the table was read."), {None: msg("Automatic"), **LAYOUTS}, advanced=True
        ),
    ] = None
    separator: Annotated[
        str | None,
        Separator(
            msg("Separator within a cell"),
            msg("Left empty, it is any comma, semicolon or vertical bar, but never a space."),
            advanced=True,
            when=fields.When("layout", None, "items"),
        ),
    ] = None
    algorithm: Annotated[
        Literal["fp_growth", "apriori"] | None,
        fields.Choice(
            msg("Algorithm"),
            msg("All give the same rules. Choose the one that your paper names."),
            {
                None: msg("The fastest (Eclat)"),
                "fp_growth": msg("FP-growth algorithm"),
                "apriori": msg("Apriori algorithm"),
            },
        ),
    ] = None


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    market = read_market(inputs, options.columns, options.basket, options.layout, options.separator)
    algorithm: Literal["eclat", "apriori", "fp_growth"] = options.algorithm or "eclat"
    frequent = core.frequent_sets(
        market.baskets, algorithm, options.min_support, options.max_length, MOST_SETS, progress.part(0, 0.9)
    )
    if frequent is None:
        raise _too_many(msg("There are over {count} frequent sets.", count=MOST_SETS))
    rules = core.derive_rules(frequent, options.min_confidence, options.min_lift, MOST_RULES)
    if rules is None:
        raise _too_many(msg("There are over {count} rules.", count=MOST_RULES))
    findings = Findings(market, frequent, rules)
    _warn(inputs, findings)
    count = len(rules.lift)
    reading = sentences(
        msg(
            "In {n} baskets, {algorithm} found {sets} frequent {sets:set|sets} and {rules} {rules:rule|rules}.",
            n=findings.n,
            algorithm=_ALGORITHM_NAMES[algorithm],
            sets=len(frequent.sets),
            rules=count,
        ),
        *map(findings.sentence, range(min(count, 2))),
        msg("A rule says what occurs together, not what causes what.") if count else None,
    )
    how: list[tuple[Text, Any]] = [
        (LAYOUT, LAYOUTS[market.layout]),
        (BASKETS, str(findings.n)),
        (msg("Different items"), str(len(market.items))),
        (msg("The first basket"), listing(market.items[item] for item in market.baskets.items_of(0))),
    ]
    return Report(
        data={"n": findings.n, "layout": market.layout, **findings.values()},
        blocks=[Reading(reading), TableBlock.pairs("layout", msg("How the table was read"), how), *findings.blocks()],
        table=Table.of({inputs.say(cells.header): cells.values for cells in findings.rule_cells()}) if count else None,
    )


def _too_many(problem: Message) -> InputError:
    advice = msg("Raise the least support (min_support), or lower the most items in a set (max_length).")
    return InputError(sentences(problem, advice), "min_support")


def _warn(inputs: Inputs, findings: Findings) -> None:
    if count := int(findings.is_misleading.sum()):
        text = msg(
            "Rules with a lift of 1 or less, whose consequent is merely common: {count}. They are marked ×.",
            count=count,
        )
        inputs.warn("misleading_rules", text)
    if len(findings.rules.lift):
        return
    pair, together = findings.market.baskets.commonest_pair()
    hint = msg("No basket holds two items. Check the layout, the separator and the basket column.")
    if together:
        names = [findings.market.items[item] for item in pair]
        hint = msg(
            "The commonest pair, {items}, has a support of {support}.", items=names, support=together / findings.n
        )
    inputs.warn("no_rules", sentences(msg("No rule meets the thresholds."), hint, findings.removal_note()))


METHOD = Method(
    id="association_rules",
    name=msg("Association rules"),
    summary=msg("Finds items or categories that occur together, as rules of the form “with A, usually B”."),
    aliases=("Apriori", "FP-growth", "market basket", "关联分析", "购物篮", "频繁项集", "支持度", "置信度", "提升度"),
    options=Options,
    run=run,
    examples=[Example({"columns": ["Product"], "basket": "Receipt", "min_support": 0.1}, RECEIPTS)],
)
