"""The service and the estimators' commands. Their cases need NumPy and pyzmq, so they run in PYTHON."""

import subprocess
import unittest
from pathlib import Path

from harness import PYTHON, needs_modules

needs_clients = needs_modules("numpy", "scipy", "zmq")


def run_cases(test, name):
    command = [PYTHON, "-B", "-m", "unittest", name]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True, check=False)
    test.assertEqual(result.returncode, 0, result.stderr)


@needs_clients
class ExistingClients(unittest.TestCase):
    def test_cases(self):
        run_cases(self, "service_cases.ExistingClients")


@needs_clients
class Additions(unittest.TestCase):
    def test_cases(self):
        run_cases(self, "service_cases.Additions")


@needs_clients
class Operation(unittest.TestCase):
    def test_cases(self):
        run_cases(self, "service_cases.Operation")


@needs_clients
class Estimators(unittest.TestCase):
    def test_cases(self):
        run_cases(self, "estimator_cases")
