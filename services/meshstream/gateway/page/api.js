// Calls to the gateway, and the token that it may ask for.
import { byId, show } from "./dom.js";

const TOKEN = "meshstream-token";
const POLL_TIMEOUT_MS = 15_000;

export async function call(path, query = {}, body = undefined) {
  const token = sessionStorage.getItem(TOKEN);
  let response;
  try {
    response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, {
      method: body === undefined ? "GET" : "POST",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: body === undefined ? AbortSignal.timeout(POLL_TIMEOUT_MS) : null,
      body,
    });
  } catch {
    throw new Error("The gateway does not answer. Check that it is still running.");
  }
  if (response.ok) return response;
  if (response.status === 401) {
    byId("unlock").hidden = false;
    if (token) show("token-hint", "That token was not accepted.");
    throw new Error("Enter the gateway's token to go on.");
  }
  const fault = await response.json().catch(() => ({}));
  throw new Error(fault.detail ?? `The gateway failed, with status ${response.status}.`);
}

export const json = async (...request) => (await call(...request)).json();

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  // A header cannot hold other characters, and no token does.
  sessionStorage.setItem(TOKEN, byId("token").value.trim().replace(/[^ -~]/g, "?"));
  location.reload();
});
