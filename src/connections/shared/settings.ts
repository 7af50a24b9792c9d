import { z } from "zod";
import { DOORS } from "../../caller.ts";
import { isConfined } from "./paths.ts";

export const description = z.string("is required, as text").trim().min(1, "must not be empty");

export const doors = z.array(z.enum(DOORS)).min(1, "must name a door").optional();

/** A path below `baseUrl`, or the same as a whole URL. It may end in a fixed query. */
export const endpointUnder = (baseUrl: string) =>
  z
    .string("is required, as text")
    .trim()
    .transform((given) => (given.startsWith(`${baseUrl}/`) ? given.slice(baseUrl.length) : given))
    .refine(
      (given) => /^\/(?!\/)[^#]*$/.test(given) && isConfined(given.replace(/\?.*/s, "")),
      "must be a path below the connection's url, starting with one slash and without dot segments",
    )
    .refine((given) => !/\?.*[{}]/s.test(given), "may have placeholders in its path only")
    .transform((given) => {
      const [path = "", ...query] = given.split("?");
      return { path, query: new URLSearchParams(query.join("?")) };
    });
