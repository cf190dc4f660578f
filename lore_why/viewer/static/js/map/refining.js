import { get } from "../core/api.js";
import { useEffect, useState } from "../core/ui.js";

const PAUSE = 400; // ms, in which someone who is passing through has left again

/** The map, with more of its estimates replaced by blame for as long as it stays on screen. */
export function useRefined(estimate, wanted) {
  const [latest, setLatest] = useState({});
  useEffect(() => {
    if (!(wanted && estimate?.estimated)) return undefined;
    let shown = true;
    async function refine(before) {
      const root = await get("map", { folder: estimate.path, refine: 1 }).catch(() => before);
      if (!shown || root.estimated >= before.estimated) return;
      setLatest({ estimate, root });
      if (root.estimated) refine(root);
    }
    const timer = setTimeout(refine, PAUSE, estimate);
    return () => {
      shown = false;
      clearTimeout(timer);
    };
  }, [estimate, wanted]);
  return latest.estimate === estimate ? latest.root : estimate;
}
