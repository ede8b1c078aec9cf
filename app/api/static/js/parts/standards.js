export * from "./known/standards.js";
