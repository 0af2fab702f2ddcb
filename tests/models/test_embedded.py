"""Real llama.cpp, on a tiny random model that a loopback hub serves."""

import asyncio
import hashlib
import json
import os
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from steadyhand.errors import ModelError, UsageError
from steadyhand.models.embedded import files, start

np = pytest.importorskip("numpy")
gguf = pytest.importorskip("gguf")
psutil = pytest.importorskip("psutil")

TEMPLATE = "{% for m in messages %}{{ m.content }}{% endfor %}"
QWEN, SMOL = files.DEFAULTS
START = """
import asyncio, sys
from steadyhand.errors import SteadyhandError
from steadyhand.models.embedded import start
try:
    print(asyncio.run(start(sys.argv[1])).name, flush=True)
except SteadyhandError as error:
    print(error.code)
"""


def tiny_model(template=TEMPLATE, **changes):
    """The files of a repository."""
    from safetensors.numpy import save

    tokens = ["</s>", *gguf.vocab.bytes_to_unicode().values(), "ab"]
    shapes = {"embed_tokens": (len(tokens), 64), "norm": (64,)}
    shapes |= {f"layers.0.{name}_layernorm": (64,) for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": (64, 64) for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": (64, 64) for name in ("gate", "up", "down")}
    random = np.random.default_rng(0).standard_normal
    config = {
        "model_type": "llama", "num_hidden_layers": 1, "hidden_size": 64, "intermediate_size": 64,
        "num_attention_heads": 2, "max_position_embeddings": 8192, "rms_norm_eps": 1e-5,
        "vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 0,
    }  # fmt: skip
    tokenizer = {
        "model": {"vocab": {token: n for n, token in enumerate(tokens)}, "merges": ["a b"]},
        "added_tokens": [{"id": 0, "content": "</s>", "special": True}],
        "pre_tokenizer": {"type": "ByteLevel"},
    }
    return {
        "config.json": json.dumps(config | changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
        "model.safetensors": save(
            {f"model.{k}.weight": random(v, "f4") for k, v in shapes.items()}
        ),
        "onnx/model.onnx": b"not needed",
    }


def tiny_gguf(folder, template=TEMPLATE):
    from steadyhand.models.embedded.convert import Source

    for name, data in tiny_model(template).items():
        (folder / name.replace("/", "-")).write_bytes(data)
    Source("tiny", folder).write_gguf(folder / "tiny.gguf")
    return folder / "tiny.gguf"


class HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        path = self.path.partition("?")[0].removeprefix("/api/models")
        _, owner, name, action, _, *file = [*path.split("/"), "", ""]
        repository = self.server.repositories.get(f"{owner}/{name}", {})
        body = repository.get("/".join(filter(None, file)))
        if repository and action == "tree":
            listing = [{"type": "file", "path": each, "size": 1, "oid": "0"} for each in repository]
            body = json.dumps(listing).encode()
        self.send_response(200 if body else 403)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
        self.end_headers()
        if body and self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture
def hub(tmp_path):
    """`hub.start(name)` starts a model in a new process, with caches of its own."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.repositories, server.paths = {}, []
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME"), str(tmp_path))
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}

        def run(name, before="", **variables):
            command = [sys.executable, "-c", before + START, name]
            done = subprocess.run(
                command, env=environment | variables, capture_output=True, text=True, check=True
            )
            return done.stdout.strip(), done.stderr

        server.start = run
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_refused_first_choice_falls_back_and_then_needs_no_hub(hub):
    hub.repositories[SMOL] = tiny_model()
    name, said = hub.start("local")
    assert name == SMOL and "HTTP 403" in said
    assert not any("onnx" in path for path in hub.paths)
    hub.paths.clear()
    name, said = hub.start("local")
    assert name == SMOL and not hub.paths
    assert len(said.splitlines()) == 1 and SMOL in said


def test_the_first_choice_is_taken_where_it_is_served(hub, tmp_path):
    repository, _, file = QWEN.rpartition("/")
    hub.repositories[repository] = {file: tiny_gguf(tmp_path).read_bytes()}
    assert hub.start("local")[0] == QWEN
    hub.paths.clear()
    assert hub.start(f"local:{repository}")[0] == repository and not hub.paths


def test_offline_with_nothing_on_disk(hub):
    assert hub.start("local", HF_HUB_OFFLINE="1")[0] == "embedded.unavailable"


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub):
    hub.repositories["a/b"] = tiny_model(model_type="gpt2")
    assert hub.start("local:a/b")[0] == "embedded.not_convertible"
    assert not any("safetensors" in path for path in hub.paths)


def test_damaged_weights(hub):
    hub.repositories["a/b"] = tiny_model() | {"model.safetensors": b"damaged"}
    assert hub.start("local:a/b")[0] == "embedded.bad_source"


@pytest.mark.skipif(os.name == "nt", reason="needs a file size limit")
def test_a_disk_that_fills_leaves_no_half_model(hub, tmp_path):
    hub.repositories["a/b"] = tiny_model()
    assert hub.start("local:a/b")[0] == "a/b"
    next(tmp_path.rglob("a--b*.gguf")).unlink()
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))"
    assert hub.start("local:a/b", before=limit)[0] == "embedded.disk"
    assert {path.suffix for path in tmp_path.rglob("a--b*")} <= {".lock"}


def test_a_missing_package_names_the_extra(hub):
    hidden = "import sys; sys.modules['xllamacpp'] = None"
    assert hub.start("local", before=hidden)[0] == "run.missing_extra" and not hub.paths


def test_choosing_a_quantisation():
    listed = ["m-Q8_0.gguf", "mmproj-Q4_K_M.gguf", "m-Q2_K.gguf", "x/m-q4_k_m-00002-of-00002.gguf"]
    assert files._choose_gguf(listed) == [f"x/m-q4_k_m-0000{n}-of-00002.gguf" for n in (1, 2)]


async def test_one_private_server_for_all_callers(tmp_path):
    name = f"local:{tiny_gguf(tmp_path)}"
    first, second = await asyncio.gather(start(name), asyncio.to_thread(asyncio.run, start(name)))
    assert first == second and not first.native_tools
    assert first.base_url.startswith("http://127.0.0.1:") and first.api_key not in repr(first)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        direct.open(f"{first.base_url}/chat/completions", b"{}")


async def test_a_template_that_shows_tools_is_native(tmp_path):
    file = tiny_gguf(tmp_path, "{% if tools %}{{ tools | tojson }}{% endif %}" + TEMPLATE)
    assert (await start(f"local:{file}")).native_tools


async def test_bad_names_and_files(tmp_path):
    for name in (
        "local:",
        "local:word",
        "local:a/../b",
        "local:a/b.gguf",
        f"local:{tmp_path}/x.gguf",
    ):
        with pytest.raises(UsageError):
            await start(name)
    file = tiny_gguf(tmp_path)
    file.write_bytes(file.read_bytes()[:-5000])
    with pytest.raises(ModelError, match=r"could not load .*tiny\.gguf"):
        await start(f"local:{file}")


def test_the_server_ends_when_its_owner_is_killed(tmp_path):
    command = [sys.executable, "-c", START + "input()", f"local:{tiny_gguf(tmp_path)}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        [server] = psutil.Process(owner.pid).children()
        owner.kill()
    for _ in range(200):
        try:
            if server.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    pytest.fail("the server outlived its owner")


def test_the_tightest_cgroup_quota_counts(tmp_path):
    from steadyhand.models.embedded.cores import cgroup_quota

    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "self").write_text("0::/a/b\n")
    (tmp_path / "a/b/cpu.max").write_text("max 100000\n")
    assert cgroup_quota(tmp_path, tmp_path / "self") is None
    (tmp_path / "a/cpu.max").write_text("250000 100000\n")
    assert cgroup_quota(tmp_path, tmp_path / "self") == 2.5
