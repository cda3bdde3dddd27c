// A preload: the reference server would listen on every interface, and cannot be asked for a free port.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => process.send(this.address()));
};
