"""What the tests of `warpglass signal` share."""

import json

from harness import Case


class SignalCase(Case):
    has_gpu = False

    def save(self, samples, name="a.cf32"):
        samples.astype("c8").tofile(self.folder / name)
        return name

    def json_of(self, *words, **options):
        return json.loads(self.warpglass("signal", *words, "--json", **options).stdout)

    def bursts(self, samples):
        return self.json_of("scan", self.save(samples))["bursts"]

    def refusal(self, *words, **options):
        return self.warpglass("signal", *words, status=2, **options).stderr
