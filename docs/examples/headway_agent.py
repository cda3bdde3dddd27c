# Headway as a Harbor agent. Keep it beside the tarball from `npm pack`; see docs/reference/fleets.md.
import shlex

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.models.trajectories import Trajectory


class Headway(BaseInstalledAgent):
    @staticmethod
    def name():
        return "headway"

    async def install(self, environment):
        await environment.upload_file("headless-runner-0.1.0.tgz", "/tmp/headway.tgz")
        await self.exec_as_root(environment, "npm install --global /tmp/headway.tgz")

    async def run(self, instruction, environment, context):
        provider, model = self.model_name.split("/", 1)
        await self.exec_as_agent(environment, shlex.join([
            "headless-runner", "--provider", provider, "--model", model,
            "--permission-mode", "bypass", "--exit-zero",
            "--atif", f"{self.environment_logs_dir}/trajectory.json",
            "--", instruction,
        ]))

    def populate_context_post_run(self, context):
        path = self.logs_dir / "trajectory.json"
        if path.exists() and (text := path.read_text()):
            totals = Trajectory.model_validate_json(text).final_metrics
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd
