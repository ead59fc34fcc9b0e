// Calls the JSON API with the browser's login.

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const csrfToken = () => document.querySelector("[name=csrfmiddlewaretoken]").value;

/** Resolves to the answer. Throws `Refused` if the server said no, and a `TypeError` if it could not be reached. */
export async function call(method, url, body) {
  const response = await fetch(url, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify(body),
    keepalive: true, // finishes even if the page is left
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Refused(response.status, answer?.error?.message ?? "The server failed to answer.");
  return answer;
}
