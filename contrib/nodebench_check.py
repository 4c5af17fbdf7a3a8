"""A ReFrame test that holds nodes against a nodebench contract. Copy it among your own.

    reframe -c nodebench_check.py -S contract=$PWD/contract.toml --distribute=idle -r
"""

import json
import shlex
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_after, run_before, sanity_function, variable


@rfm.simple_test
class NodebenchContract(rfm.RunOnlyRegressionTest):
    valid_systems = ["*"]
    valid_prog_environs = ["builtin"]
    executable = "nodebench"
    contract = variable(str)
    num_tasks = 1
    exclusive_access = True
    time_limit = "20m"

    @run_after("setup")
    def take_the_whole_node(self) -> None:
        """Add here what your scheduler needs to hand over all the GPUs."""
        self.num_cpus_per_task = self.current_partition.processor.num_cpus
        self.executable_opts = ["check", "--contract", shlex.quote(self.contract), "--format=json"]

    def verdict(self) -> dict[str, Any]:
        with open(f"{self.stagedir}/{self.job.stdout}") as output:
            text = output.read()
        # A site's prolog or modules may print around it.
        start = text.find('{\n  "passed"')
        sn.evaluate(sn.assert_ge(start, 0, f"nodebench gave no verdict; see {self.job.stderr}"))
        node: dict[str, Any] = json.JSONDecoder().raw_decode(text, start)[0]["nodes"][0]
        return node

    @sanity_function
    def meets_the_contract(self) -> Any:
        node = self.verdict()
        faults = [
            f"{one['name']} {one['verdict']}: {one['found']} {one.get('part') or ''}".strip()
            for one in node["requirements"]
            if one["verdict"] != "passed"
        ]
        # ReFrame formats the message.
        message = f"{node['host']}: {'; '.join(faults)}".replace("{", "{{").replace("}", "}}")
        return sn.assert_true(node["passed"], message)

    @run_before("performance")
    def log_the_figures(self) -> None:
        for one in self.verdict()["requirements"]:
            if one.get("value") is not None:
                figure = sn.make_performance_function(sn.defer(one["value"]), one["unit"])
                self.perf_variables[f"{one['name']} {one['demand']}".replace(":", "=")] = figure
