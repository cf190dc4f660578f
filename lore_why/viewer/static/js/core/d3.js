// D3's only self-contained build defines a global.
import "../../vendor/d3/d3.min.js";

export const { d3 } = globalThis;
