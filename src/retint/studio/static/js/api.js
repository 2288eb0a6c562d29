// Talks to the server.

export class Fault extends Error {}

/** Throws a Fault, which is `offline` if the server did not answer. A body may be a file. */
export async function request(method, path, body, signal) {
  const sent = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`/api/${path}`, { method, body: sent, signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw Object.assign(
      new Fault("the studio is not running; start it again, and this page goes on"),
      { offline: true },
    );
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw Object.assign(new Fault(answer.error ?? "something went wrong in the studio"), {
    hasColor: answer.hasColor,
  });
}

export const call = async (...parts) => (await request(...parts)).json();

/** An item as the server knows it. `uid` only tells items apart on this page. */
export const wire = ({ uid, ...item }) => item;

export const randomName = () => crypto.randomUUID().replaceAll("-", "");
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
