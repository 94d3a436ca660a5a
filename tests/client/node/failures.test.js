// The client against a network and a service that misbehave.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Refused, Unavailable, Watchword } from "watchword-client";

const SAMPLE = { keys: [{ down: 1234.5, up: 1299.5 }] };

const reply = (status, body, headers) => (response) => response.writeHead(status, headers).end(body);
const hangUp = (response) => response.destroy();
const cutShort = (response) =>
  response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy());

/** A client whose service gives these answers in turn, with what it sends and warns of. */
async function scripted(t, answers, options = {}, prefix = "") {
  const sent = [];
  const warnings = [];
  const server = http.createServer(async (request, response) => {
    sent.push({ url: request.url, headers: request.headers, body: await text(request) });
    answers[Math.min(sent.length, answers.length) - 1](response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}${prefix}`;
  const warn = (message) => warnings.push(message);
  const client = new Watchword(url, "key\n", { timeoutMs: 30_000, warn, ...options });
  return { client, sent, warnings };
}

for (const [name, answer, reason, tries] of [
  ["a dropped connection", hangUp, "unavailable", 3],
  ["half a reply", cutShort, "unavailable", 3],
  ["a bad gateway", reply(502, "<h1>Bad gateway</h1>"), "unavailable", 3],
  ["a long Retry-After", reply(429, "", { "retry-after": "60" }), "unavailable", 1],
  ["another service's page", reply(200, "<h1>Welcome</h1>"), "unavailable", 1],
  ["another service's JSON", reply(200, '{"decision": "accept"}'), "unavailable", 1],
  ["a redirect", reply(307, "", { location: "/elsewhere" }), "refused", 1],
  ["an unknown key", reply(401, '{"detail": "unknown key"}'), "refused", 1],
  ["a revoked retry", reply(409, '{"detail": "the device was forgotten"}'), "refused", 1],
]) {
  test(`after ${name} the login asks for another factor`, async (t) => {
    const { client, sent, warnings } = await scripted(t, [answer]);
    const [challenge, check, ...verdicts] = await Promise.all([
      client.createChallenge("ada"),
      client.createCheck("ada", { return_url: "https://shop.test/back" }),
      client.verify("ada", SAMPLE),
      client.answerChallenge("ada", "c1", SAMPLE),
      client.checkResult("c1", "code"),
    ]);
    assert.deepEqual([challenge, check, verdicts[2].user], [null, null, null]);
    for (const { accepted, id, decision, reason: given } of verdicts) {
      assert.deepEqual([accepted, id, decision, given], [false, null, "inconclusive", reason]);
    }
    assert.deepEqual([sent.length, warnings.length], [5 * tries, 5]);
    assert.doesNotMatch(warnings.join(), /1234/);
  });
}

for (const [name, answer] of [
  ["never answers", () => {}],
  ["never finishes its answer", (response) => response.write("{")],
]) {
  test(`a service that ${name} times out`, async (t) => {
    const { client } = await scripted(t, [answer], { timeoutMs: 50, attempts: 1 });
    await assert.rejects(client.deleteUser("ada"), { name: "Unavailable", message: /timeout/ });
  });
}

test("retries share an idempotency key and calls do not", async (t) => {
  const { client, sent } = await scripted(t, [hangUp, reply(503), reply(204)]);
  await client.reportOutcome("v1", { genuine: true });
  await client.reportOutcome("v1", { genuine: true });
  const [first, second, third, other] = sent.map(({ headers }) => headers["idempotency-key"]);
  assert.deepEqual([second, third], [first, first]);
  assert.notEqual(other, first);
});

test("a short Retry-After is obeyed", async (t) => {
  const { client } = await scripted(t, [reply(429, "", { "retry-after": "1" }), reply(204)]);
  const start = performance.now();
  await client.deleteUser("ada");
  assert.ok(performance.now() - start > 900);
});

test("other calls reject with the cause", async (t) => {
  const forbidden = reply(403, '{"detail": "needs the admin scope"}');
  const { client } = await scripted(t, [forbidden, hangUp], { attempts: 1 });
  const refusal = await client.exportUser("ada").catch((error) => error);
  assert.ok(refusal instanceof Refused);
  assert.deepEqual([refusal.status, refusal.message], [403, "needs the admin scope"]);
  await assert.rejects(client.deleteUser("ada"), Unavailable);
});

test("an unreadable form field is sent as an empty sample", async (t) => {
  const { client, sent } = await scripted(t, [reply(400)]);
  for (const field of [undefined, null, "", "{", "null", "[".repeat(100_000)]) {
    await client.verify("ada", field, { also: { username: field } });
    assert.deepEqual(JSON.parse(sent.pop().body), { sample: { keys: [] } });
  }
});

test("an answer that has lost its challenge is not judged as a password", async (t) => {
  const { client, sent } = await scripted(t, [reply(400)]);
  assert.equal((await client.answerChallenge("ada", undefined, SAMPLE)).reason, "refused");
  assert.deepEqual(sent, []);
});

test("a field that is nested too deep to send is refused", async (t) => {
  const { client } = await scripted(t, [reply(400)]);
  const field = "[".repeat(100_000) + "]".repeat(100_000);
  assert.equal((await client.verify("ada", field)).reason, "refused");
});

test("an id that several users could share is never sent", async (t) => {
  const { client, sent } = await scripted(t, [reply(204)]);
  for (const user of [undefined, null, "", "\ud800", {}, NaN, 2 ** 53, true]) {
    await assert.rejects(client.deleteUser(user), Refused);
    assert.equal((await client.verify(user, SAMPLE)).reason, "refused");
  }
  await assert.rejects(client.forgetDevice("ada", ""), Refused);
  assert.deepEqual(sent, []);
});

test("a path keeps its prefix, and leaves a proxy nothing to decode", async (t) => {
  const { client, sent } = await scripted(t, [reply(204)], {}, "/watchword/");
  await client.deleteUser("bob\n");
  await client.deleteProfile("Bob/x", "..");
  await client.forgetDevice(42, "é");
  assert.deepEqual(
    sent.map(({ url }) => url),
    [
      "/watchword/v1/users/hex/626f620a",
      "/watchword/v1/users/hex/426f622f78/profiles/hex/2e2e",
      "/watchword/v1/users/42/devices/hex/c3a9",
    ],
  );
});

test("this machine is not reached through the shared agent, which may be a proxy's", async (t) => {
  const { client, sent } = await scripted(t, [reply(204)]);
  const shared = t.mock.method(http.globalAgent, "addRequest");
  await client.deleteUser("ada");
  assert.deepEqual([shared.mock.callCount(), sent[0].headers.authorization], [0, "Bearer key"]);
});

test("settings that cannot work fail at once", () => {
  assert.throws(() => new Watchword("localhost:8000", "key"), /http/);
  assert.throws(() => new Watchword("http://localhost:8000", undefined), /apiKey/);
  assert.throws(() => new Watchword("http://localhost:8000", "key", { attempts: 0 }), /attempts/);
});
