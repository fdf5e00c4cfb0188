"""The analyses that a study gets, beside the general ones, if it has the paper's design."""

from typing import TYPE_CHECKING

from searchfit.analyses.analysis import Analysis, Step
from searchfit.papers.mihali_ma import source

if TYPE_CHECKING:
    from searchfit.settings import StudySettings

THEORY = Analysis(
    title="Random displays and the optimal observer",
    steps=(
        Step(
            name="display_theory",
            compute=f"{__package__}.display_theory:display_tables",
            writes=(
                "statistic_distributions",
                "statistic_correlations",
                "correlations_as_published",
                "min_td_distribution",
            ),
            minutes=5,
        ),
        Step(
            name="observer_theory",
            compute=f"{__package__}.observer_theory:observer_tables",
            writes=("decision_regions", "search_surface"),
            minutes=5,
        ),
    ),
)

_STATISTICS = ("factor_importance", "regression_models", "statistic_correlations")
_BY_RECIPE = ("fits_as_published", "correlations_as_published", "faults_as_published")


def _uses_plain_likelihood(study: "StudySettings") -> bool:
    fitting = study.fitting
    has_usual_floor = fitting.probability_floor == type(fitting)().probability_floor
    return fitting.procedure == "exact" and has_usual_floor


AUDIT = Analysis(
    title="The audit of the published numbers",
    steps=(
        Step(
            name="recipes",
            compute=f"{__package__}.audit.recipes:recipe_tables",
            reads=("trials",),
            files={"published_fits": source.DOWNLOAD.locate(source.FITS).as_posix()},
            writes=("fits_as_published", "curves_as_published", "faults_as_published"),
            minutes=10,
        ),
        Step(
            name="ties",
            compute=f"{__package__}.audit.ties:tie_breaking",
            reads=("trials", "fits_as_published"),
            writes=("tie_breaking",),
            minutes=10,
        ),
        Step(
            name="audit",
            compute=f"{__package__}.audit.tables:audit_tables",
            reads=("trials", "fits", "curves", "error_ranks", *_STATISTICS, *_BY_RECIPE),
            writes=("reproduction", "fit_audit", "model_comparison_audit", "audit_findings"),
            options=lambda study: {"rescore": not _uses_plain_likelihood(study)},
            minutes=10,
        ),
    ),
    why_not=lambda design: "The trials are not the authors’." if design.simulated else "",
)

ANALYSES = (THEORY, AUDIT)
