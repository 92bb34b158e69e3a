"""From a surface to sheets of felt layers. All lengths are millimetres."""
