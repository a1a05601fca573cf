// The official client, a real provider and a running host. Arguments: the host's URL and its config file.

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Issuer, REDIRECT, jwt, newKey, signIn } from "./provider.js";

const [url, configFile] = process.argv.slice(2);
const issuer = await new Issuer().start({ ann: "mcp:all", bob: "mcp:echo", cy: "mcp:echo mcp:probe" });
after(() => issuer.stop());

function configure(issuerUrl = issuer.url, more = "") {
  const scopes = `{ "mcp:all" = ["*"], "mcp:echo" = ["echo"], "mcp:probe" = ["probe"] }`;
  const table = `issuer = "${issuerUrl}"\nresource = "${url}"\nalgorithms = ["RS256"]\nscopes = ${scopes}`;
  writeFileSync(configFile, `[http.oauth]\n${table}\n${more}`);
}
configure();

/** Knows only the host's URL, and finds the provider, registers and signs in from there. */
async function connect(context, login, mode) {
  const kept = {};
  const authProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" },
    redirectToAuthorization: async (to) => void (kept.callback = await signIn(to, login)),
  };
  for (const name of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    authProvider[`save${name}`] = (value) => void (kept[name] = value);
    authProvider[name[0].toLowerCase() + name.slice(1)] = () => kept[name];
  }
  const newClient = () => new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const [first, client] = [newTransport(), newClient()];
  await assert.rejects(newClient().connect(first), UnauthorizedError);
  await first.finishAuth(kept.callback);
  await client.connect(newTransport());
  context.after(() => client.close());
  return client;
}

const call = async (client, name, args) => (await client.callTool({ name, arguments: args })).content[0]?.text;
const now = () => Math.floor(Date.now() / 1000);
const claims = (more) => ({ iss: issuer.url, aud: url, sub: "ann", exp: now() + 600, scope: "mcp:all", ...more });

function send(token, method = "initialize", session) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { protocolVersion: "2025-11-25" } });
  return fetch(url, { method: "POST", body, headers: { ...headers, ...(session && { "mcp-session-id": session }) } });
}

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  test(`scopes select plugins, and data belongs to its subject: ${JSON.stringify(mode)}`, async (context) => {
    const ann = await connect(context, "ann", mode);
    const bob = await connect(context, "bob", mode);
    const cy = await connect(context, "cy", mode);
    assert.equal(await call(bob, "echo", { text: "hi" }), "Echo: hi");
    assert.deepEqual((await bob.listTools()).tools.map((tool) => tool.name).sort(), ["echo", "wasmbay_status"]);
    await assert.rejects(call(bob, "counts", {}), /counts/);
    await call(ann, "put", { key: "note", value: "for ann" });
    assert.match(await call(ann, "fetch_value", { key: "note" }), /for ann/);
    assert.doesNotMatch(await call(cy, "fetch_value", { key: "note" }), /for ann/);
  });
}

test("each claim, the algorithm and the signature are checked", async () => {
  assert.equal((await send(jwt(issuer.key, claims({ scope: undefined, scp: ["mcp:echo"] })))).status, 200);
  for (const { key } of [issuer.key, issuer.spareKey]) {
    assert.equal((await send(jwt({ key }, claims()))).status, 200);
  }
  const wrong = [
    [jwt({ key: newKey().key }, claims()), /no such key/],
    [jwt(issuer.key, claims({ iss: `${issuer.url}/other` })), /another issuer/],
    [jwt(issuer.key, claims({ aud: `${url}/other` })), /another audience/],
    [jwt(issuer.key, claims({ exp: now() - 60 })), /expired/],
    [jwt(issuer.key, claims({ nbf: now() + 300 })), /not valid yet/],
    [jwt(issuer.key, claims({ cnf: { jkt: "a" } })), /bound/],
    ...["iss", "aud", "exp", "sub"].map((name) => [jwt(issuer.key, claims({ [name]: undefined })), /lacks/]),
    [jwt(issuer.key, claims(), "RS512"), /algorithm/],
    [jwt(issuer.key, claims(), "HS256"), /algorithm/],
    [jwt({ ...newKey(), kid: issuer.key.kid }, claims()), /signature/],
  ];
  for (const [token, reason] of wrong) {
    const response = await send(token);
    assert.match(await response.text(), reason);
    assert.equal(response.status, 401);
    assert.match(response.headers.get("www-authenticate"), /error="invalid_token", resource_metadata=/);
  }
  const unscoped = await send(jwt(issuer.key, claims({ scope: "openid" })));
  assert.equal(unscoped.status, 403);
  assert.match(unscoped.headers.get("www-authenticate"), /insufficient_scope.*scope="mcp:all mcp:echo mcp:probe"/);
  const headers = { authorization: `Bearer ${jwt(issuer.key, claims())}` };
  assert.equal((await fetch(new URL("/metrics", url), { headers })).status, 403);
});

test("a session goes with its subject and scopes, and its stream ends with the token", async () => {
  const session = (await send(jwt(issuer.key, claims()))).headers.get("mcp-session-id");
  const ping = async (more) => (await send(jwt(issuer.key, claims(more)), "ping", session)).status;
  assert.deepEqual([await ping({ jti: "2" }), await ping({ sub: "bob" }), await ping({ scope: "mcp:echo" })], [200, 404, 404]);
  const headers = { authorization: `Bearer ${jwt(issuer.key, claims({ exp: now() + 2 }))}`, "mcp-session-id": session };
  const stream = await fetch(url, { headers, signal: AbortSignal.timeout(60_000) });
  assert.equal(stream.headers.get("content-type"), "text/event-stream");
  await stream.text();
});

test("rotated keys are picked up, and unknown ones cause few fetches", async (context) => {
  const [old, fetches, started] = [issuer.key, issuer.keyFetches, now()];
  for (let count = 0; count < 50; count++) {
    assert.equal((await send(jwt({ ...old, kid: `unknown-${count}` }, claims()))).status, 401);
  }
  assert.ok(issuer.keyFetches - fetches <= 2 + (now() - started) / 5);
  issuer.rotate();
  await sleep(5100);
  assert.equal(await call(await connect(context, "bob", "legacy"), "echo", { text: "new" }), "Echo: new");
  assert.equal((await send(jwt(old, claims()))).status, 401);
});

test("an invalid config, or an issuer without metadata, lets nobody in", async () => {
  configure(issuer.url, "typo = 1");
  assert.equal((await send(jwt(issuer.key, claims()))).status, 503);
  configure(`${issuer.url}/absent`);
  assert.equal((await send(jwt(issuer.key, claims({ iss: `${issuer.url}/absent` })))).status, 503);
});
