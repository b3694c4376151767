// Following a job. `EventSource` cannot send a key, so the events are read from a fetch.

import { parseJson } from "../views/format.js";
import { send, v1 } from "./api.js";

export const isActive = (job) => ["queued", "running"].includes(job.status);
export const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));

/** Resolves when the job ends or `signal` aborts. A lost connection is taken up again. */
export async function follow(jobId, onProgress, onTrouble, signal) {
  while (!signal.aborted) {
    try {
      const response = await send({ path: v1`jobs/${jobId}/events` }, signal);
      for await (const { event, data } of events(response)) {
        if (event === "end") return;
        if (event === "progress") onProgress(parseJson(data));
      }
    } catch (error) {
      if (error.status < 500 && error.status !== 429) throw error;
      if (!signal.aborted) onTrouble();
    }
    await pause(1);
  }
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split(/\r?\n\r?\n/);
    rest = blocks.pop();
    for (const block of blocks) {
      const field = (name) => block.match(new RegExp(`(?:^|\n)${name}: ?([^\r\n]*)`))?.[1];
      yield { event: field("event"), data: field("data") };
    }
  }
}
