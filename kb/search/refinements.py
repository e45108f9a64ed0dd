"""The questions that would tell possible causes apart."""

from sqlalchemy import Connection

from indexer.lexicon import components
from indexer.query.planner import Plan
from indexer.text import versions
from kb.issues import queries
from kb.search.verdicts import in_language
from kb.views import Cause, Refinement

_MAX_BRANCHES = 6
_MAX_RELEASES = 16
_WHICH_VERSION = ("Which version do you run?", "你用的是哪个版本？", "你用的是哪個版本？")
_WHICH_COMPONENT = ("Which component has the problem?", "是哪个组件出了问题？", "是哪個元件出了問題？")


def for_causes(connection: Connection, plan: Plan, causes: list[Cause], staff: bool) -> list[Refinement]:
    refinements = []
    if choices := _versions(connection, plan.version, causes, staff):
        refinements.append(Refinement(in_language(_WHICH_VERSION, causes[0].language), "version", choices))
    named = {components.name_of(cause.component): cause.component for cause in causes if cause.component}
    if len(named) > 1 and not plan.request.component:
        refinements.append(
            Refinement(in_language(_WHICH_COMPONENT, causes[0].language), "component", [*named.values()])
        )
    return refinements


def _versions(connection: Connection, own: str | None, causes: list[Cause], staff: bool) -> list[str]:
    """Offer the branches that have the fixes. Once the branch is known, offer its releases if they differ in a fix."""
    fixed = [cause for cause in causes if cause.fixed_in]
    if not own:
        branches = {versions.branch_of(one) for cause in fixed for one in cause.fixed_in if versions.parsed(one)}
        return sorted(branches, key=versions.version_order, reverse=True)[:_MAX_BRANCHES]
    for cause in fixed:
        if cause.your_version == "unknown" and own in map(versions.branch_of, cause.fixed_in):
            releases = [
                one
                for one in queries.recent_releases(connection, cause.product, staff)
                if versions.branch_of(one) == own
            ]
            return releases[::-1][:_MAX_RELEASES]
    return []
