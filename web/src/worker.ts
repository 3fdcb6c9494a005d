// Runs the library. Its first message is the compiled module, and each later one a request.

import init, { ask } from "../generated/gatewalk.js";

let ready: Promise<unknown> | undefined;

async function reply(request: object): Promise<void> {
  try {
    await ready;
    postMessage(JSON.parse(ask(JSON.stringify(request))));
  } catch (error) {
    postMessage({ crash: String(error) });
  }
}

onmessage = ({ data }: MessageEvent<object>): void => {
  if (ready === undefined) {
    ready = init({ module_or_path: data });
  } else {
    void reply(data);
  }
};
