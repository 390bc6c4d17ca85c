"""Files are read as they are meant and never lost, and the wheel has the command."""

import gzip
import http.server
import json
import os
import pathlib
import socketserver
import ssl
import subprocess
import sys
import threading

import pytest
import trustme

import corefgym

KEY = {"doc_key": "a", "sentences": [["Ada", "lost", "her", "key"]], "clusters": [[[0, 0], [2, 2]]]}
WRONG = [[[1, 1], [3, 3]]]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COREFGYM_DATA", str(tmp_path))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def save(name, **more):
    pathlib.Path(name).write_text(json.dumps(KEY | more, indent=2))
    return name


def command(*arguments, **settings):
    program = pathlib.Path(sys.executable).with_name("corefgym")
    return subprocess.run([program, *arguments], capture_output=True, text=True, **settings)


def test_gold_is_never_scored_as_the_answer():
    key, both = save("key.json"), save("sys.json", predicted_clusters=WRONG)
    other = save("other.json", mine=WRONG)
    for route in (
        lambda: corefgym.read(both),
        lambda: corefgym.write(both, "sys.conllu"),
        lambda: corefgym.score(key, other),
    ):
        with pytest.raises(ValueError, match="clusters=KEY"):
            route()
    for response in (
        both,
        corefgym.read(both, predictions=True),
        corefgym.read(other, clusters="mine"),
    ):
        assert corefgym.score(key, response)["conll"] == 0
    assert corefgym.score(key, corefgym.read(both, predictions=False))["conll"] == 1


def test_an_input_or_a_read_only_file_is_not_replaced():
    key, kept, model = save("key.json"), save("kept.json"), corefgym.Model.shipped()
    os.symlink(key, "link.json")
    os.chmod(kept, 0o444)
    with pytest.raises(FileExistsError, match="would replace the input"):
        corefgym.write(model.cluster(key), "link.json")
    with pytest.raises(PermissionError, match="read-only"):
        corefgym.write(key, kept)
    with pytest.raises(ValueError, match="another format"):
        model.save(key)
    assert [json.loads(pathlib.Path(it).read_text()) for it in (key, kept)] == [KEY, KEY]


def test_gzip_is_written_and_read():
    corefgym.write(save("key.json"), "key.jsonl.gz")
    assert json.loads(gzip.decompress(pathlib.Path("key.jsonl.gz").read_bytes()))["doc_key"] == "a"
    assert corefgym.score("key.json", "key.jsonl.gz")["conll"] == 1


def test_messages_explain_a_key_without_links_and_escape_names():
    with pytest.warns(UserWarning, match="no links"):
        corefgym.score_labels([[0, 1]], [[0, 1]])
    odd = corefgym.read(save("odd.json", doc_key="\x1b[2J"))
    with pytest.raises(ValueError, match=r"\\u001b\[2J"):
        corefgym.score(save("key.json"), odd)
    assert "\x1b" not in repr(odd)


def test_the_command_is_installed():
    done = command("score", save("key.json"), "-", "--json", input=json.dumps(KEY))
    assert (done.returncode, json.loads(done.stdout)["conll"]) == (0, 1)
    assert [command(it).returncode for it in ("--help", "score", "licenses")] == [0, 2, 0]


def test_a_terminal_gets_no_control_characters_from_a_name():
    ours, theirs = os.openpty()
    line = ["-m", "corefgym", "convert", save("odd.json", doc_key="\x1b[2J"), "--to", "conllu"]
    subprocess.run([sys.executable, *line], stdout=theirs, check=True)
    assert rb"# newdoc id = \u001b[2J" in os.read(ours, 4096)


def test_reparsed_answers_pass_uds_validator():
    rows = [
        "1 Ada Ada PROPN NNP _ 2 nsubj 2:nsubj Entity=(e1-person-1)",
        "2 left leave VERB VBD _ 0 root 0:root _",
        "2.1 she she PRON PRP _ _ _ 2:obj ",
    ]
    head = "# newdoc id = a\n# global.Entity = eid-etype-head-other\n# sent_id = 1\n"
    text = head + "# text = Ada left\n" + "\n".join(rows).replace(" ", "\t")
    pathlib.Path("a.conllu").write_text(text + "_\n\n")
    pathlib.Path("b.conllu").write_text(text + "Entity=(e1-person-1)\n\n")
    validator = [pathlib.Path(sys.executable).with_name("udvalidate"), "--lang=en", "--level=2"]
    for line in ("eval a.conllu --reparse", "parse b.conllu"):
        command(*line.split(), "-o", "out.conllu", check=True)
        subprocess.run([*validator, "out.conllu"], check=True)


def test_fetch_goes_through_a_socks_proxy(monkeypatch, tmp_path):
    hosts = []

    class Proxy(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")
            hosts.append(self.rfile.read(self.rfile.read(5)[4] + 2)[:-2])
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        port = proxy.server_address[1]
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{port}")
        with pytest.raises(OSError, match="status 404"):
            corefgym.fetch("gap", mirror=f"http://localhost:{port}")
        proxy.shutdown()
    assert set(hosts) == {b"localhost"}
    (tmp_path / "ewt").mkdir()
    assert corefgym.fetch("ewt") == tmp_path / "ewt"


@pytest.mark.skipif(sys.platform != "linux", reason="SSL_CERT_FILE chooses the certificates there")
def test_fetch_trusts_the_systems_certificates(monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("authority.pem")
    handler = http.server.SimpleHTTPRequestHandler
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"https://127.0.0.1:{server.server_port}"
        with pytest.raises(OSError, match="certificate"):
            corefgym.fetch("gap", mirror=mirror)
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        with pytest.raises(OSError, match="status 404"):
            corefgym.fetch("gap", mirror=mirror)
        server.shutdown()
