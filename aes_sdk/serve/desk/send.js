// What the desk has only inside an LMS: the settings for hand-ins, and sending the grades.

export const HandIns = () => null;
export const Send = () => null;
