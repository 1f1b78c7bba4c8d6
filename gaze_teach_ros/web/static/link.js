// The line to the running block. It outlasts the block, so that one tab serves a whole sitting.
const RETRY_MS = 400;
const SILENCE_MS = 4000;

export function connect(path, { onOpen, onState, onBinary, onLost }) {
  const socket = new WebSocket(`ws://${location.host}${path}`);
  socket.binaryType = "arraybuffer";
  let watchdog;
  const giveUp = () => {
    clearTimeout(watchdog);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    onLost();
    setTimeout(connect, RETRY_MS, path, { onOpen, onState, onBinary, onLost });
  };
  const heard = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(giveUp, SILENCE_MS);
  };
  socket.onopen = () => onOpen?.(socket);
  socket.onclose = giveUp;
  socket.onmessage = ({ data }) => {
    heard();
    if (typeof data === "string") onState(JSON.parse(data));
    else onBinary(data);
  };
  heard();
}

// Throws the server's reason for a refusal.
export async function post(path, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(path, { method: "POST", body: sent }).catch(() => {
    throw new Error("the run is not answering");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
