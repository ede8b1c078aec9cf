export * from "./chart/axes.js";
