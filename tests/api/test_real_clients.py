"""HTTP clients that we did not write, as they come. The first two offer to switch to HTTP/2."""

import json
import shutil
import subprocess

import pytest

from tests.support.requests import DIGITS

JAVA = """
import java.net.URI;
import java.net.http.*;

class Ask {
    public static void main(String[] given) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(given[0]))
            .header("Authorization", given[1]).header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(given[2])).build();
        var client = HttpClient.newHttpClient();
        for (int time = 0; time < 2; time++)
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
"""
NODE = """
const [url, authorization, body] = process.argv.slice(1);
const headers = { authorization, "content-type": "application/json" };
for (const _ of [1, 2])
    console.log(await (await fetch(url, { method: "POST", headers, body })).text());
"""


@pytest.mark.parametrize("program", ["curl", "java", "node"])
def test_a_client_gets_the_three_pins_that_it_asks_for_twice(embedded_server, tmp_path, program):
    if not shutil.which("javac" if program == "java" else program):
        pytest.skip(f"install {program}")
    url, key = f"{embedded_server.url}/v1/passwords", f"Bearer {embedded_server.new_key()}"
    body = json.dumps({"pipeline": DIGITS, "count": 3})
    (tmp_path / "Ask.java").write_text(JAVA)
    curl = ["--http2", "--noproxy", "*", "-w", "\n", "-H", f"Authorization: {key}", "--json", body]
    arguments = {
        "curl": [*curl, url, url],
        "java": [tmp_path / "Ask.java", url, key, body],
        "node": ["--input-type=module", "--eval", NODE, url, key, body],
    }
    printed = subprocess.run([program, *arguments[program]], capture_output=True, check=True).stdout
    pins = [pin for line in printed.splitlines() for pin in json.loads(line)["passwords"]]
    assert len(pins) == 6
    assert all(len(pin) == 6 and pin.isdigit() for pin in pins)
