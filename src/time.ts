export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The value of `work`, or undefined after `ms`. The work itself carries on. */
export async function within<Value>(ms: number, work: Promise<Value>) {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, Math.min(ms, DAY));
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `work` with a signal that aborts after `ms`. Unlike `AbortSignal.timeout`, it leaves no timer keeping a Durable Object awake and billed. */
export async function withTimeout<Value>(ms: number, work: (signal: AbortSignal) => Promise<Value>) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), Math.min(ms, DAY));
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
  }
}
