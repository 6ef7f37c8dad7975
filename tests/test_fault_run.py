"""A small run of benchmarks/faults.py, with the service's recovery times cut to a tenth."""

from benchmarks.fault_run.trouble import KILLS
from benchmarks.faults import Plan, run


def test_nothing_is_lost_or_repeated_in_a_storm_of_failures(tmp_path):
    plan = Plan(events=50, repositories=3, kills=len(KILLS), downtime=0.5, time_scale=0.1, patience=90)

    result = run(plan, tmp_path)

    assert result["violations"] == [], f"The log is {tmp_path}/service/service.log"
    # The storm took place, and there was something to lose.
    assert set(result["kills"]) == set(KILLS)
    assert sum(result["errors from GitHub"].values()) and result["redeliveries asked for"]
    assert result["comments"] and result["memories"]["by command"] and result["memories"]["acknowledged by the API"]
    assert result["fixes"]["committed"] and result["reads that lagged"] and len(result["default branches"]) == 2
