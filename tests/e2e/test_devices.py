"""devices, health and doctor."""

import gzip
import json
import os
import shutil

from harness import BUILD, DATA, Case, named, needs_data

XID_119 = "[ 12.5] NVRM: Xid (PCI:0000:10:00): 119, pid=7, name=python, Timeout waiting for RPC from GSP!\n"


def json_of(case, *words, **options):
    return json.loads(case.warpglass(*words, "--json", **options).stdout)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def causes(device):
    return [finding["cause"] for finding in device["findings"]]


class Devices(Case):
    def test_lists_the_gpu_the_cpu_and_a_process(self):
        (self.root / "proc").unlink()
        write(self.root / "proc/stat", "cpu  1 0 0 1 0 0 0 0\n")
        write(self.root / "proc/2/comm", "kthreadd\n")
        write(self.root / "proc/7/stat", "7 (x) S" + " 1" * 20)
        write(self.root / "proc/7/cmdline", "python\0\x1b[2J.py\0")
        write(self.root / "proc/7/cgroup", "0::/slurm/uid_0/job_4711/step_0\n")
        env = {"STAND_IN_PROCESSES": "7:1073741824:33", "STAND_IN_NAME": os.fsdecode(b'\xf8"H100\x07')}
        gpu, cpu = json_of(self, "devices", env=env)["devices"]
        self.assertEqual((gpu["vendor"], gpu["name"], cpu["kind"]), ("nvidia", '\ufffd"H100\x07', "cpu"))
        self.assertEqual(gpu["sensors"]["power_limit_watts"], 700)
        self.assertEqual((gpu["sensors"]["fan_pct"], gpu["absent"]["fan_pct"]), (None, "unsupported"))
        self.assertEqual(gpu["processes"][0]["slurm_job"], "4711")
        for flags in ([], ["--all"]):
            text = self.warpglass("devices", *flags, env=env).stdout
            self.assertRegex(text, r"GPU 0 +7 +33% +1.00 GiB +job 4711 +python")
            self.assertTrue(text.replace("\n", "").isprintable(), text)

    def test_picks_the_idle_and_the_sound(self):
        env = {"STAND_IN_GPUS": "3", "STAND_IN_READINGS": "memory_used=0,busy=0,busy=90:gpu=0,field145=1:gpu=1"}
        self.assertEqual(self.warpglass("devices", "--pick", "2", env=env).stdout, "2,0\n")
        refused = self.warpglass("devices", "--pick", "3", env=env, status=1)
        self.assertEqual(refused.stdout, "")
        self.assertIn("2 are fit", refused.stderr)

    def test_picks_within_cuda_s_own_numbers(self):
        env = {"STAND_IN_GPUS": "3", "STAND_IN_MIXED": "1", "CUDA_VISIBLE_DEVICES": "0"}
        self.assertRegex(self.warpglass("devices", "--pick", "1", env=env).stdout, r"^GPU-.*2\n")
        env = {"STAND_IN_GPUS": "3", "CUDA_VISIBLE_DEVICES": "0,-1,1"}
        refused = self.warpglass("devices", "--pick", "2", env=env, status=1)
        self.assertIn("GPU 1 is not in CUDA_VISIBLE_DEVICES", refused.stderr)

    def test_refuses_a_root_that_is_not_there(self):
        for command in ("devices", "health", "doctor"):
            self.assertIn("not a folder", self.warpglass(command, env={"WARPGLASS_SYSROOT": "nil"}, status=2).stderr)

    def test_warns_of_a_counter_group_that_is_not_there(self):
        told = self.warpglass("devices", env={"WARPGLASS_COUNTER_GROUP": "no-such-group"}).stderr
        self.assertIn("WARPGLASS_COUNTER_GROUP is ignored: there is no group 'no-such-group'", told)
        self.assertEqual(self.warpglass("devices", env={"WARPGLASS_COUNTER_GROUP": "root"}).stderr, "")

    def test_a_run_records_an_amd_card(self):
        card = self.root / "sys/class/drm/card0/device"
        write(card / "uevent", "DRIVER=amdgpu\nPCI_ID=1002:7550\nPCI_SLOT_NAME=0000:03:00.0\n")
        write(card / "hwmon/hwmon1/power1_average", "49000000\n")
        self.record(["sleep", "0.3"], env={"STAND_IN_GPUS": "0"})
        self.warpglass("export", "out.warp", "-o", "out.json")
        self.assertIn("power_watts", (self.folder / "out.json").read_text())


class Health(Case):
    def test_passes_a_sound_machine_unless_a_gpu_is_missing(self):
        report = json_of(self, "health", "--expect", "1")
        self.assertEqual((report["status"], report["devices"][0]["score"]), ("healthy", 1))
        self.assertIn("2 GPUs are expected", self.warpglass("health", "--expect", "2", status=1).stdout)

    def test_passes_a_warning_and_fails_what_is_worse(self):
        for status, code, env in [
            ("warning", 0, {"STAND_IN_READINGS": "field144=1"}),
            ("critical", 1, {"STAND_IN_READINGS": "field230=1"}),
            ("offline", 1, {"STAND_IN_FAIL": "nvmlDevice*:15:gpu=0"}),
            ("error", 1, {"STAND_IN_FAIL": "nvmlDevice*:999:gpu=0"}),
            ("error", 1, {"STAND_IN_FAIL": "nvmlDeviceGetTemperature:hang"}),
        ]:
            self.assertEqual(json_of(self, "health", env=env, status=code)["devices"][0]["status"], status)

    def test_fails_a_card_whose_driver_did_not_load_and_not_one_that_is_passed_through(self):
        card = self.root / "sys/bus/pci/devices/0000:01:00.0"
        for name, text in {"vendor": "0x10de", "class": "0x030200", "uevent": "PCI_ID=10DE:2330"}.items():
            write(card / name, text)
        env = {"STAND_IN_FAIL": "nvmlInit_v2:9"}
        gpu = json_of(self, "health", env=env, status=1)["devices"][0]
        self.assertEqual((gpu["pci_address"], causes(gpu)), ("0000:01:00.0", ["driver-error"]))
        self.assertIn("modprobe", gpu["findings"][0]["action"])
        write(card / "uevent", "DRIVER=vfio-pci")
        for command in ("health", "devices"):
            self.assertIn("No GPU was found", self.warpglass(command, env=env).stdout)

    def test_reads_the_live_log(self):
        write(self.root / "dev/kmsg", "4,9,99999999999999,-;" + XID_119[8:])
        gpu = json_of(self, "health", status=1)["devices"][0]
        self.assertEqual((gpu["name"], causes(gpu)), ("NVIDIA H100 80GB HBM3", ["xid-119"]))
        self.assertGreater(gpu["findings"][0]["expires_in_us"], 0)

    def test_reads_a_saved_log_however_it_was_saved(self):
        for content in (XID_119.encode(), XID_119.encode("utf-16"), gzip.compress(XID_119.encode())):
            (self.folder / "log").write_bytes(content)
            (gpu,) = json_of(self, "health", "--kernel-log", "log", status=1)["devices"]
            self.assertEqual((gpu["pci_address"], gpu["status"]), ("0000:10:00.0", "critical"))

    def test_takes_no_other_file_for_a_clean_log(self):
        (self.folder / "empty").touch()
        (self.folder / "binary").write_bytes(bytes(range(256)))
        for name in ("empty", "binary", "missing", "."):
            self.assertIn(name, self.warpglass("health", "--kernel-log", name, status=2).stderr)
        for text, doubts in (("-- No entries --", 1), ("[ 3.1] NVRM: loading NVIDIA UNIX x86_64 Kernel Module", 0)):
            write(self.folder / "log", text)
            self.assertEqual(len(json_of(self, "health", "--kernel-log", "log")["notices"]), doubts)


class Doctor(Case):
    def check(self, name, **env):
        env["WARPGLASS_CUPTI"] = str(BUILD / "testing/stand_ins/libcupti.so.13")
        check = named(json_of(self, "doctor", env=env)["checks"], name)
        return f"{check['status']}: {check['detail']}; {check['fix']}"

    def test_finds_what_works(self):
        self.assertRegex(self.check("counters"), "^works: CUPTI PM sampling")
        self.assertRegex(self.warpglass("doctor").stdout, r"NVIDIA driver +works +1 GPU, driver 580")

    def test_gives_the_fix(self):
        denied = self.check("counters", STAND_IN_FAIL="cuptiPmSampling*:35")
        self.assertRegex(denied, "^limited: only NVML GPM.*NVreg_RestrictProfilingToAdminUsers=0")
        self.assertRegex(self.check("nvidia-driver", STAND_IN_FAIL="nvmlInit_v2:18"), "^broken: .*reboot")
        self.assertRegex(self.check("kernel-log"), "^limited: .*--device /dev/kmsg")
        self.assertRegex(self.check("tracer", CUDA_INJECTION64_PATH="other.so"), "^limited: .*one profiler")

    def test_sees_a_card_without_its_driver(self):
        card = self.root / "sys/bus/pci/devices/0000:01:00.0"
        for name, text in {"vendor": "0x10de", "class": "0x030000", "uevent": "DRIVER=nouveau"}.items():
            write(card / name, text)
        self.assertRegex(self.check("nvidia-driver", STAND_IN_GPUS="0"), "^broken: .*nouveau.*install")


def held_in(card):
    """What a card's files say, read apart from the product."""

    def number(pattern, divisor=1):
        texts = [path.read_text().strip() for path in sorted(card.glob(pattern))]
        return int(texts[0]) / divisor if texts else None

    hwmon = "device/hwmon/*/"
    labels = {path.read_text().strip(): path.name.split("_")[0] for path in card.glob(hwmon + "temp*_label")}
    clocks = [number(hwmon + "freq1_input", 1e6), number("gt_act_freq_mhz"), number("device/tile0/gt0/freq0/act_freq")]
    fans = [int(path.read_text()) for path in card.glob(hwmon + "fan?_input")]
    return {
        "temperature_celsius": number(f"{hwmon}{labels.get('pkg', 'temp1')}_input", 1000),
        "hotspot_temperature_celsius": number(f"{hwmon}{labels.get('junction')}_input", 1000),
        "memory_temperature_celsius": number(f"{hwmon}{labels.get('mem') or labels.get('vram')}_input", 1000) or None,
        "power_watts": number(hwmon + "power1_average", 1e6),
        "power_limit_watts": number(hwmon + "power1_cap", 1e6) or number(hwmon + "power1_max", 1e6),
        "energy_joules": number(hwmon + "energy1_input", 1e6),
        "voltage_volts": number(hwmon + "in0_input", 1000),
        "busy_pct": number("device/gpu_busy_percent"),
        "memory_used_bytes": number("device/mem_info_vram_used"),
        "memory_total_bytes": number("device/mem_info_vram_total"),
        "pcie_replays": number("device/pcie_replay_count"),
        "sm_clock_mhz": next(clock for clock in clocks if clock is not None),
        "fan_rpm": max(fans, default=None),
    }


@needs_data
class PublicData(Case):
    has_gpu = False

    def test_every_card_gives_what_its_files_hold_and_no_alarm(self):
        cards = sorted(DATA.glob("public/sysfs/*/*/card*"))
        self.assertGreaterEqual(len(cards), 20)
        for card in cards:
            with self.subTest(card=card.parent.name):
                root = self.folder / card.parent.name
                shutil.copytree(card, root / "sys/class/drm" / card.name)
                (device,) = json_of(self, "health", env={"WARPGLASS_SYSROOT": str(root)})["devices"]
                held = held_in(card)
                self.assertEqual({name: device["sensors"][name] for name in held}, held)
                verdict = [device[key] for key in ("vendor", "status", "score", "findings", "discarded_readings")]
                self.assertEqual(verdict, [card.parent.parent.name, "healthy", 1, [], 0])

    def test_the_xid_log_gives_device_cause_and_action(self):
        logs = DATA / "public/nvidia/gpud"
        (gpu,) = json_of(self, "health", "--kernel-log", logs / "dmesg-with-xid-119.log", status=1)["devices"]
        self.assertEqual((gpu["pci_address"], gpu["uuid"][-12:]), ("0000:9b:00.0", "14b91c840611"))
        (finding,) = gpu["findings"]
        self.assertEqual((finding["cause"], finding["count"]), ("xid-119", 5))
        self.assertIn("nvidia-smi -r -i 0000:9b:00.0", finding["action"])
        for quiet in logs.glob("kmsg*"):
            self.assertEqual(json_of(self, "health", "--kernel-log", quiet)["devices"], [])
