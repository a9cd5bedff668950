"""Quality, speed, memory and size of translators, by the protocol of WNGT 2020."""
