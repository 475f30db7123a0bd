"""The standard job's time against its error, from loose tolerances to round-off, as a figure."""

from functools import partial

from flip_map import TIME, Job, standard_study, with_tolerance
from flip_rival import Rival, Setup, stretched_tensions, textbook
from harness import WORK, Bench, Contender, print_race
from matplotlib.figure import Figure


def compare(bench: Bench) -> None:
    job = Job()
    curves: dict[str, dict[str, Contender]] = {
        f"heyoka, {name}": {
            f"order {order}": partial(
                Rival(Setup(formulation, order, Setup.batch * 2), TIME).run, job.q1, job.q2
            )
            for order in (9, 12, 16, 20)
        }
        for name, formulation in (("tuned", stretched_tensions), ("Hamilton's equations", textbook))
    }
    powers = (6, 8, 9, 10, 12, 15)
    for power in powers:  # fills the cache
        bench.pendula(standard_study(with_tolerance(10.0**-power), until=0.01), "status")
    curves["pendula"] = {
        f"tolerance 1e-{power}": partial(
            bench.pendula, standard_study(with_tolerance(10.0**-power)), "flip_time"
        )
        for power in powers
    }
    runs = Bench(bench.binary, 0).race(
        {f"{curve}, {point}": run for curve in curves for point, run in curves[curve].items()}
    )
    print_race("Work against precision", runs, lambda name: job.error(runs[name].values))

    figure = Figure(figsize=(6, 4), dpi=130, layout="constrained")
    axes = figure.add_subplot(
        xlabel="99th-percentile error of the flips before t = 10 (s)",
        ylabel="processor time (s)",
        title="The standard job, on one core",
    )
    for curve, points in curves.items():
        along = [runs[f"{curve}, {point}"] for point in points]
        errors, seconds = [job.error(run.values) for run in along], [run.seconds for run in along]
        axes.semilogx(errors, seconds, "o-", label=curve)
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(WORK / "work-precision.png")
    print(f"The figure is {WORK / 'work-precision.png'}")
