// A real authorization server on loopback, whose keys can be rotated, and a user who signs in to it.

import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

export const REDIRECT = "http://127.0.0.1/callback";

export function newKey() {
  return { kid: randomUUID(), key: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey };
}

/** A token that the provider would not issue. */
export function jwt({ kid, key }, claims, alg = "RS256") {
  const signed = [{ alg, kid }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign(`sha${alg.slice(2)}`, Buffer.from(signed), key).toString("base64url")}`;
}

export class Issuer {
  keyFetches = 0;

  async start(scopes) {
    this.server = createServer((request, response) => {
      this.keyFetches += request.url === "/jwks";
      this.handle(request, response);
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    this.scopes = scopes;
    this.rotate();
    return this;
  }

  /** Replaces the signing key and a spare one, and withdraws the old ones. */
  rotate() {
    [this.key, this.spareKey] = [newKey(), newKey()];
    const getResourceServerInfo = (context) => ({
      scope: this.scopes[context.oidc.session?.accountId] ?? Object.values(this.scopes).join(" "),
      accessTokenFormat: "jwt",
    });
    this.handle = new Provider(this.url, {
      jwks: { keys: [this.key, this.spareKey].map(({ key, kid }) => ({ ...key.export({ format: "jwk" }), kid })) },
      scopes: ["openid", "offline_access", ...Object.values(this.scopes).flatMap((scope) => scope.split(" "))],
      cookies: { keys: [randomUUID()] },
      features: { registration: { enabled: true }, resourceIndicators: { getResourceServerInfo } },
    }).callback();
  }

  stop() {
    this.server.close().closeAllConnections();
  }
}

/** Does what a browser would: fills in the sign-in and consent forms, and gives the callback's parameters. */
export async function signIn(url, login) {
  const cookies = new Map();
  let body;
  for (let step = 0; step < 20 && !String(url).startsWith(REDIRECT); step++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    response.headers.getSetCookie().forEach((cookie) => cookies.set(cookie.split("=")[0], cookie.split(";")[0]));
    const [page, location] = [await response.text(), response.headers.get("location")];
    if (response.status >= 400) throw new Error(page);
    body = location ? undefined : new URLSearchParams({ prompt: /name="prompt" value="(\w+)"/.exec(page)[1], login });
    url = location ? new URL(location, url) : url;
  }
  return new URL(url).searchParams;
}
