// Pulumi 3.125 sees whether a plugin is ready by calling a method with no name. Newer Node.js drops the connection over
// such a request, and the engine then tries for 10 seconds. This gives the request the path "/" on its way in.
import { createServer } from "node:net";
import { Duplex, Transform } from "node:stream";

const FRAME_HEADER = 9;
/** In HPACK: `:method POST`, `:scheme http`, and a `:path` of length 0. */
const NAMELESS_CALL = Buffer.from([0x83, 0x86, 0x45, 0x00]);

function mending() {
  let chunks = 0;
  return new Transform({
    transform(chunk, _encoding, done) {
      const at = chunks++ < 5 ? chunk.indexOf(NAMELESS_CALL) : -1;
      if (at < FRAME_HEADER) return done(null, chunk);
      chunks = Infinity;
      const mended = Buffer.concat([
        chunk.subarray(0, at + 3),
        Buffer.from([1]),
        Buffer.from("/"),
        chunk.subarray(at + 4),
      ]);
      mended.writeUIntBE(mended.readUIntBE(at - FRAME_HEADER, 3) + 1, at - FRAME_HEADER, 3);
      done(null, mended);
    },
  });
}

export function listenMending(injector, onListening) {
  const server = createServer({ noDelay: true }, (socket) => {
    const connection = Duplex.from({ readable: socket.pipe(mending()), writable: socket });
    injector.injectConnection(connection.on("error", () => socket.destroy()));
  });
  server.listen(0, "127.0.0.1", () => onListening(server.address().port));
}
