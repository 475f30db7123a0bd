"""What recording costs: a map with one recorded quantity, beside the same trajectories with none."""

from functools import partial

from harness import Bench

MAP = """model: double-pendulum
grid: {q1: {from: -3, to: 3, count: 256}, q2: {from: -3, to: 3, count: 256}}
time: 20
picture: none
"""
PLAIN = "the plain trajectories"
RECORDS = (
    "integral: q1_dot^2 + q2_dot^2",
    "mean: cos(q1 - q2)",
    "integral: sqrt(q1_dot^2 + q2_dot^2)",
    "integral: sqrt(abs(q1_dot)) + sqrt(abs(q2_dot))",
    "max: q2",
    "final: q2",
)


def compare(bench: Bench) -> None:
    studies = {PLAIN: "study: trajectory\ntimes: [20]\n"}
    studies |= {each: f"study: measure\nrecord: {{own: {{{each}}}}}\n" for each in RECORDS}
    runs = bench.race(
        {name: partial(bench.pendula, MAP + keys, "status") for name, keys in studies.items()}
    )
    print(f"\nRecording, on one core\n{'':62}{'seconds':>9}{'ratio':>9}")
    for name, run in runs.items():
        print(f"{name:62}{run.seconds:9.3f}{run.seconds / runs[PLAIN].seconds:9.2f}")
