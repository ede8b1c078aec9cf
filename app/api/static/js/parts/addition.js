export * from "./known/addition.js";
