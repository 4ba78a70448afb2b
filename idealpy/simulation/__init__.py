"""Made-up data with its truth; recovery and calibration."""
