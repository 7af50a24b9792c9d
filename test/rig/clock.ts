const RealDate = Date;
let skew = 0;

// The Worker and its Durable Objects share this isolate, so they see this clock too. Timers still run in real time.
globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [Date.now()]));
  }

  static now() {
    return RealDate.now() + skew;
  }
};

export function advance(ms) {
  skew += ms;
}
